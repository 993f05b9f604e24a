function edges = photo_edges(photo)
% The edges in an 8-bit colour photograph.
rgb = double(photo);
grey = uint8(0.299 * rgb(:,:,1) + 0.587 * rgb(:,:,2) + 0.114 * rgb(:,:,3));
edges = sobel(grey);
end
