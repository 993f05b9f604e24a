function y = symmetric_fir(x)
% A linear-phase low-pass filter of seven taps, which adds the samples that share a coefficient.
p = int32(x);
y = zeros(1, numel(x) - 6, 'int32');
for n = 1:numel(y)
  y(n) = 3 * (p(n) + p(n+6)) + 11 * (p(n+1) + p(n+5)) + 29 * (p(n+2) + p(n+4)) + 42 * p(n+3);
end
end
