function y = doubled(x)
y = 2 * x;
end
