// kpnc verify needless_dataflow.c --target pthread --grain tile --tile 3 --threads 3
void kernel(int n, double b[n][n], double h[11]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      h[(3 * i + 5 * j) % 7] = b[i][j];
      h[(2 * i + 7 * j) % 11] = h[(i + j) % 5];
    }
}
