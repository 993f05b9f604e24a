function y = resonator(x)
% A saturating filter whose only recurrence spans two samples, so retiming can halve it.
y = zeros(size(x), 'int16');
for n = 3:numel(x)
  y(n) = bitshift(bitshift(x(n) - y(n-2) * 3, -1) * 5 + x(n-1), -3) - y(n-2);
end
end
