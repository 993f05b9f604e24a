function s = column_sums(a)
% A floating-point recurrence that is shorter than the adder's pipeline.
s = zeros(1, size(a,2), 'single');
for i = 1:size(a,1)
  for j = 1:size(a,2)
    s(j) = s(j) + a(i,j);
  end
end
end
