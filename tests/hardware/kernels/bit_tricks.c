/* Functions that branch, loop to a fixed bound, return early and keep a local array. */
static int leading_zeros(unsigned char byte) {
  int count = 0;
  for (int bit = 7; bit >= 0; bit--) {
    if ((byte >> bit) & 1) return count;
    count++;
  }
  return 8;
}

static int scramble(int value, unsigned char key) {
  int table[4] = {3, -1, 4, 1};
  table[key & 3] = value % 10;
  int sum = 0;
  for (int k = 0; k < 4; k++) {
    if (table[k] < 0) continue;
    if (table[k] > 7) break;
    sum += table[k] * (k + 1);
  }
  return sum + table[(key >> 2) & 3];
}

void bit_tricks(const unsigned char key[24], const short x[24], int y[24]) {
  for (int i = 23; i >= 0; i--) y[i] = key[i] > 9 ? leading_zeros(key[i]) + scramble(x[i], key[i]) : x[i] / (i + 1);
}
