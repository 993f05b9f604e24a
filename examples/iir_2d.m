function y = iir_2d(x)
% A two-dimensional recursive filter of order 2 by 2, in fixed point with 6 fractional bits.
[rows, cols] = size(x);
y = zeros(rows, cols, 'int32');
for i = 3:rows
  for j = 3:cols
    above = 3 * y(i-2,j-2) - 5 * y(i-2,j-1) - 7 * y(i-2,j) - 6 * y(i-1,j-2) + 11 * y(i-1,j-1) + 19 * y(i-1,j);
    y(i,j) = bitshift(above + int32(x(i,j)) - 9 * y(i,j-2) + 21 * y(i,j-1), -6);
  end
end
end
