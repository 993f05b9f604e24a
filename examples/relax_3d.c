// One Gauss-Seidel sweep over a volume: each cell takes a weighted mean of itself and its six neighbours.
void relax_3d(int n, float u[n][n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++) {
        float ahead = u[i + 1][j][k] + u[i][j + 1][k] + u[i][j][k + 1];
        float behind = u[i - 1][j][k] + u[i][j - 1][k] + u[i][j][k - 1];
        u[i][j][k] = 0.25f * u[i][j][k] + 0.125f * (ahead + behind);
      }
}
