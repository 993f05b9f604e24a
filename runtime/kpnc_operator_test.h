// For the program that tries a custom operator's C function. Each value is a hexadecimal word of its bytes.
#ifndef KPNC_OPERATOR_TEST_H
#define KPNC_OPERATOR_TEST_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void kpnc_read_word(void* value, size_t bytes) {
  static FILE* file;
  unsigned long long word = 0;
  if (!file) file = fopen("arguments.hex", "r");
  if (!file || fscanf(file, "%llx", &word) != 1) abort();
  memcpy(value, &word, bytes);
}

static void kpnc_write_word(const void* value, size_t bytes) {
  static FILE* file;
  unsigned long long word = 0;
  if (!file) file = fopen("results.hex", "w");
  memcpy(&word, value, bytes);
  if (!file || fprintf(file, "%llx\n", word) < 0) abort();
}

#define KPNC_ARGUMENT(type, name) \
  type name;                      \
  kpnc_read_word(&(name), sizeof(name))

#endif
