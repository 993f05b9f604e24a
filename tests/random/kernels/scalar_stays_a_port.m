% kpnc verify scalar_stays_a_port.m --arg a=int32[H,W] --arg u=int32[H,1] --arg t=int32[W,H] --arg r=int16[1,1] --param H=3 --param W=6 --target verilog --order a=rows --device ice40-hx8k
function [a, u, s, r, h, at] = kernel(a, u, t, r)
  H = size(a, 1); W = size(a, 2); N = H - 2; M = W - 2;
  s = zeros(1,1, 'int32');
  h = zeros(1, 0); at = 0;
  for i = mod(double(int16(r)), N):-2:0
  end
end
