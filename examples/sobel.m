function edges = sobel(img)
% Gradient magnitude of an 8-bit grey image. The border stays black.
[rows, cols] = size(img);
p = int16(img);
edges = zeros(rows, cols, 'uint8');
for j = 2:cols-1
  for i = 2:rows-1
    gx = p(i-1,j+1) + 2*p(i,j+1) + p(i+1,j+1) - p(i-1,j-1) - 2*p(i,j-1) - p(i+1,j-1);
    gy = p(i+1,j-1) + 2*p(i+1,j) + p(i+1,j+1) - p(i-1,j-1) - 2*p(i-1,j) - p(i-1,j+1);
    edges(i,j) = abs(gx) + abs(gy);
  end
end
end
