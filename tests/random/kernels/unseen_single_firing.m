% kpnc verify unseen_single_firing.m --arg a=int32[H,W] --arg u=int16[H,1] --target pthread --grain tile --tile 16 --threads 2
function [a, s] = kernel(a, u)
  H = size(a, 1); W = size(a, 2); N = H - 2; M = W - 2;
  s = zeros(1,1, 'int16');
  v = zeros(W,1, 'double');
  t = zeros(W,H, 'uint8');
  for i = 1:2:N - 1
    if mod(i + i + 1, 3) ~= 0
      for j = N - 1:-1:i + 1
        a(min(i + j, N) + 1, 0 + 1) = int32(1);
      end
    else
      a(i + 1, 0 + 1) = int32(1);
    end
  end
end
