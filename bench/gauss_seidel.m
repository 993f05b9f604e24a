function u = gauss_seidel(u, f, sweeps)
% Relaxes Poisson's equation on a grid, with the border of u as the boundary condition.
[rows, cols] = size(u);
for sweep = 1:sweeps
  for j = 2:cols-1
    for i = 2:rows-1
      u(i,j) = 0.25 * (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1) - f(i,j));
    end
  end
end
end
