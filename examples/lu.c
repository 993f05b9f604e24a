// LU decomposition in place, without pivoting: L below the diagonal, and U from it upwards.
void lu(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++) a[i][k] /= a[k][k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
  }
}
