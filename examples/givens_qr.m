function r = givens_qr(x)
% The triangular factor of x, updated by Givens rotations as each row of samples arrives.
[samples, n] = size(x);
r = zeros(n, n);
for k = 1:samples
  for i = 1:n
    [r(i,i), c, s] = vectorize(r(i,i), x(k,i));
    for j = i+1:n
      [r(i,j), x(k,j)] = rotate(r(i,j), x(k,j), c, s);
    end
  end
end
end

function [radius, c, s] = vectorize(a, b)
% The rotation that takes (a, b) to (radius, 0).
radius = sqrt(a*a + b*b);
if radius == 0
  c = 1;
  s = 0;
else
  c = a / radius;
  s = b / radius;
end
end

function [u, v] = rotate(a, b, c, s)
u = c*a + s*b;
v = c*b - s*a;
end
