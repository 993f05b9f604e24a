function [m, total] = box_mean(img)
% Doubles that hold integers throughout, so no floating-point operator is needed.
p = double(img);
[rows, cols] = size(p);
m = zeros(rows-1, cols-2, 'uint8');
for i = 1:rows-1
  for j = 1:cols-2
    m(i,j) = (p(i,j) + p(i,j+1) + p(i,j+2) + p(i+1,j) + 0.5 * p(i+1,j+1)) / 9;
  end
end
acc = 0;
for i = 1:rows
  for j = 1:cols
    acc = acc + p(i,j) * p(i,j);
  end
end
total = uint32(acc);
end
