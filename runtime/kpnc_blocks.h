// How lines are divided among ranks. A line is one value of the subscript along which an array is cut. Valid
// C11 and C++: the compiler uses this file too, to count the traffic.
#ifndef KPNC_BLOCKS_H
#define KPNC_BLOCKS_H

#include <math.h>
#include <stdint.h>

// Both ends are included. It is empty if `high` is less than `low`.
typedef struct {
  int64_t low, high;
} kpnc_lines;

typedef struct {
  int64_t first, count;
  int ranks;        // How many ranks get a block.
  kpnc_lines ends;  // Where the first block starts and the last one ends.
} kpnc_axis;

static inline int64_t kpnc_within(int64_t value, int64_t least, int64_t most) {
  return value > most ? most : value < least ? least : value;
}

// Divides the `dealt` lines into equal blocks, for fewer ranks if blocks would be shorter than `least`. The
// other lines of `all` go to the first and last block. Those two extend well past `all`, so that a stencil's
// edge pieces there are empty.
static inline kpnc_axis kpnc_make_axis(kpnc_lines dealt, kpnc_lines all, int64_t least, int ranks) {
  const int64_t count = dealt.high < dealt.low ? 0 : dealt.high - dealt.low + 1;
  const int64_t low = all.low < dealt.low ? all.low : dealt.low;
  const int64_t high = all.high > dealt.low + count ? all.high : dealt.low + count;
  const kpnc_axis axis = {dealt.low,
                          count,
                          (int)kpnc_within(count / least, 1, ranks),
                          {low - count - least, high + count + least}};
  return axis;
}

static inline int64_t kpnc_shortest_block(kpnc_axis axis) { return axis.count / axis.ranks; }

static inline int64_t kpnc_block_start(kpnc_axis axis, int rank) {
  return axis.first + kpnc_shortest_block(axis) * rank + kpnc_within(rank, 0, axis.count % axis.ranks);
}

static inline kpnc_lines kpnc_block_of(kpnc_axis axis, int rank) {
  kpnc_lines lines = {1, 0};
  if (rank >= axis.ranks) return lines;
  lines.low = rank == 0 ? axis.ends.low : kpnc_block_start(axis, rank);
  lines.high = rank == axis.ranks - 1 ? axis.ends.high : kpnc_block_start(axis, rank + 1) - 1;
  return lines;
}

// The lines of rank `from` that lie within `reach` lines of the block of rank `to`.
static inline kpnc_lines kpnc_lines_fed(kpnc_axis axis, int from, int to, int64_t reach) {
  kpnc_lines lines = {1, 0};
  if (from < 0 || to < 0 || from >= axis.ranks || to >= axis.ranks) return lines;
  lines = kpnc_block_of(axis, from);
  const kpnc_lines reader = kpnc_block_of(axis, to);
  if (lines.low < reader.low - reach) lines.low = reader.low - reach;
  if (lines.high > reader.high + reach) lines.high = reader.high + reach;
  return lines;
}

// The strip length for a pipeline over `count` iterations. Long strips make each rank start later than the
// one before; short ones cost `overhead` iterations each. This length minimises the sum of both losses.
static inline int64_t kpnc_strip_length(kpnc_axis axis, int64_t count, int64_t overhead) {
  if (count < 1) return 1;
  if (axis.ranks == 1) return count;
  return kpnc_within((int64_t)sqrt((double)count * (double)overhead / (axis.ranks - 1)), 1, count);
}

#endif
