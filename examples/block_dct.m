% Codes an image in blocks of 8x8 as JPEG does, decodes it, and prints what was lost.
% A script in Compaan's dialect: its stages are the C functions of block_dct.c.
%parameter Rows 1 4096;
%parameter Columns 1 4096;
%typedef pixels Block;
%typedef spectrum Block;
%typedef levels Block;
%typedef decoded Block;
%typedef loss Loss;

[loss] = no_loss();
for i = 1:1:Rows,
  for j = 1:1:Columns,
    [pixels] = test_card(i, j);
    [spectrum] = forward_dct(pixels);
    [levels] = quantize(spectrum);
    [decoded] = inverse_dct(levels);
    [loss] = add_loss(loss, pixels, decoded);
  end
end
print_loss(loss);
