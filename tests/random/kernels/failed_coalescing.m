% kpnc verify failed_coalescing.m --arg a=int32[H,W] --arg u=int16[H,1] --arg b=int32[H,W] --target pthread --grain statement
function [a, s, b] = kernel(a, u, b)
  H = size(a, 1); W = size(a, 2); N = H - 2; M = W - 2;
  s = zeros(1,1, 'single');
  t = zeros(H,H, 'int32');
  for i = 0:3:N - 2
    if i > 2
      t(i + 1, i + 2 + 1) = int32(b(i + 1, 0 + 1));
      for j = 1:1:M - 1
        t(i + 1, N - i + 1) = int32(t(i + 1, N - i + 1) + (int32(u(i + 0 + 1)) + (t(max(i - 1, 0) + 1, i + 2 + 1) + int32(u(i + 0 + 1)))));
      end
    end
  end
  for i = 0:1:N - 1
    b(i + 1 + 1, 0 + 1) = int32(t(mod(i, 2) + 1, i + 1 + 1));
    for j = 0:1:M - 1
      if t(N - i + 1, i + 1 + 1) > a(i + 1, j + 2 + 1)
        if j == 1
          for k = 0:1:N - 1
            b(0 + 1, M + 1 + 1) = int32(b(0 + 1, M + 1 + 1) + ((abs(int32(u(k + 1 + 1))) - b(min(k + k, N) + 1, j + 1)) * (a(floor(k / 2) + 1, M + 1 + 1) / 3 - a(k + 2 + 1, max(j - 1, 0) + 1))));
            s = single(single(t(k + 1, floor((k + k) / 2) + 1)));
          end
          s = single(single(b(floor(i / 2) + 1, floor((j + j) / 2) + 1)));
        end
      else
        for k = N - 1:-1:1
          if u(k + 1) > int16(a(i + 1, floor(j / 2) + 1))
            a(k + 1, j + 2 + 1) = int32(((b(N + 1 + 1, j + 0 + 1) + b(i + 1, 1 + 1) - b(i + 1, mod(k, 2) + 1)) + max(b(k + 1, M - j + 1), t(N - i + 1, k + 1))));
          end
        end
      end
    end
  end
end
