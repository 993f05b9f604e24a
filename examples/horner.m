function y = horner(x, c)
% The polynomial with the coefficients c, highest power first, at each element of x.
y = zeros(size(x), 'like', x);
for n = 1:numel(x)
  value = c(1);
  for k = 2:numel(c)
    value = value * x(n) + c(k);
  end
  y(n) = value;
end
end
