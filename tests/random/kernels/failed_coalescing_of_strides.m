% kpnc verify failed_coalescing_of_strides.m --arg a=double[30,4] --arg s=double --target pthread --grain statement
function [a, s] = kernel(a, s)
  N = size(a, 1) - 2;
  for i = 0:2:N - 1
    if mod(i + i + 1, 3) ~= 0
      for j = 0:1:min(i + 2, N - 1)
        a(j + 1, mod(j, 3) + 1) = a(j + 1, mod(j, 3) + 1) + s;
        a(min(j + i, N) + 1, mod(j, 3) + 1) = abs(s);
      end
    end
  end
end
