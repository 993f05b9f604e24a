% kpnc verify lost_stride.m --arg a=int32[H,W] --arg b=int32[H,W] --target pthread --grain statement --threads 2
function [a, b] = kernel(a, b)
  H = size(a, 1);
  a(2, 1) = int32(1);
  for j = H - 3:-2:0
    b(1, 1) = int32(tally(double(a(mod(j, 3) + 1, 1))));
  end
end
function y = tally(p)
  persistent total
  if isempty(total)
    total = 0;
  end
  total = total / 2 + p;
  y = total;
end
