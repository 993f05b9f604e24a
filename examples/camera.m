function [rgb, edges] = camera(raw, colours, curve)
% A camera pipeline: Bayer mosaic, colour matrix, gamma table, 5x5 blur and edges. Each stage keeps only the pixels whose
% whole window it has. raw has 10 bits, with red at its first pixel. colours is 3x3, in 256ths, and curve has 1024 entries.
p = min(double(raw), 1023);
[rows, columns] = size(p);

% Bilinear interpolation, in quarters.
own = 4 * p(2:end - 1, 2:end - 1);
across = 2 * (p(2:end - 1, 1:end - 2) + p(2:end - 1, 3:end));
along = 2 * (p(1:end - 2, 2:end - 1) + p(3:end, 2:end - 1));
corners = p(1:end - 2, 1:end - 2) + p(1:end - 2, 3:end) + p(3:end, 1:end - 2) + p(3:end, 3:end);
rgb = zeros(rows - 2, columns - 2, 3, 'uint8');
grey = zeros(rows - 2, columns - 2);
for y = 1:rows - 2
  for x = 1:columns - 2
    cross = (across(y, x) + along(y, x)) / 2;
    if mod(y, 2) == 0 && mod(x, 2) == 0
      red = own(y, x); green = cross; blue = corners(y, x);
    elseif mod(y, 2) == 0
      red = across(y, x); green = own(y, x); blue = along(y, x);
    elseif mod(x, 2) == 0
      red = along(y, x); green = own(y, x); blue = across(y, x);
    else
      red = corners(y, x); green = cross; blue = own(y, x);
    end
    for c = 1:3
      mixed = double(colours(c, 1)) * red + double(colours(c, 2)) * green + double(colours(c, 3)) * blue;
      rgb(y, x, c) = curve(min(max(floor(mixed / 1024), 0), 1023) + 1);
    end
    grey(y, x) = floor((double(rgb(y, x, 1)) + 2 * double(rgb(y, x, 2)) + double(rgb(y, x, 3))) / 4);
  end
end

k = [1 4 6 4 1];
soft = floor(conv2(grey, k' * k, 'valid') / 256);
slope = [1 2 1]' * [1 0 -1];
edges = uint8(abs(conv2(soft, slope, 'valid')) + abs(conv2(soft, slope', 'valid')));
end
