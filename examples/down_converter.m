function [yi, yq] = down_converter(x, tuning, taps)
% One block of an endless signal: oscillator, mixer, CIC filter that decimates by 8, and FIR filter that decimates by 2.
% tuning is the frequency, in 2^-24 of the sample rate. taps are in Q15. The block's length is a multiple of 16.
persistent phase sums_i sums_q olds_i olds_q past_i past_q
if isempty(phase)
  phase = uint32(0);
  sums_i = zeros(1, 3); sums_q = sums_i; olds_i = sums_i; olds_q = sums_i;
  past_i = zeros(1, numel(taps) - 2, 'int16'); past_q = past_i;
end

wave = int16(32767 * cos(2 * pi * (0:1023) / 1024));
mixed_i = zeros(size(x)); mixed_q = mixed_i;
for n = 1:numel(x)
  angle = bitshift(phase, -14);
  mixed_i(n) = floor(double(x(n)) * double(wave(angle + 1)) / 32768);
  mixed_q(n) = floor(double(x(n)) * double(wave(bitand(angle + 256, 1023) + 1)) / 32768);
  phase = bitand(phase + bitand(tuning, 2^24 - 1), 2^24 - 1);
end

[slow_i, sums_i, olds_i] = cic(mixed_i, sums_i, olds_i);
[slow_q, sums_q, olds_q] = cic(mixed_q, sums_q, olds_q);
[yi, past_i] = halve(slow_i, taps, past_i);
[yq, past_q] = halve(slow_q, taps, past_q);
end

function [y, sums, olds] = cic(x, sums, olds)
% Three integrators and three combs. The sums wrap, which the combs undo.
wrap = 2^26;
y = zeros(1, numel(x) / 8, 'int16');
for m = 1:numel(y)
  for k = 1:8
    sums = mod(sums + [x(8 * m - 8 + k), sums(1:2)], wrap);
  end
  value = sums(3);
  for stage = 1:3
    difference = mod(value - olds(stage), wrap);
    olds(stage) = value;
    value = difference;
  end
  y(m) = floor((mod(value + wrap / 2, wrap) - wrap / 2) / 512);
end
end

function [y, past] = halve(x, taps, past)
line = [past, x];
y = zeros(1, numel(x) / 2, 'int16');
for m = 1:numel(y)
  total = 0;
  for k = 1:numel(taps)
    total = total + double(taps(k)) * double(line(2 * m + numel(taps) - 1 - k));
  end
  y(m) = floor(total / 32768);
end
past = line(end - numel(past) + 1:end);
end
