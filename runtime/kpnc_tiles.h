// What the code of the tile grain uses inside a tile: vectors, unrolling, and the halving of boxes.
#ifndef KPNC_TILES_H
#define KPNC_TILES_H

#include "kpnc_team.h"

#if defined(__clang__)
#define KPNC_INDEPENDENT  // Clang's pragma warns of every loop that it then fails to vectorise.
#define KPNC_UNROLL _Pragma("clang loop unroll(full)")
#else
#define KPNC_INDEPENDENT _Pragma("GCC ivdep")
#define KPNC_UNROLL _Pragma("GCC unroll 16")
#endif

// For the innermost loops. In a function of their own they get all the registers.
#define KPNC_LEAF __attribute__((noinline)) static void

// A register tile is KPNC_TILE_ROWS by KPNC_TILE_VECTORS, or one row of KPNC_ROW_VECTORS.
#ifndef KPNC_VECTOR_BYTES
#if defined(__AVX512F__)
#define KPNC_VECTOR_BYTES 64
#elif defined(__AVX__)
#define KPNC_VECTOR_BYTES 32
#else
#define KPNC_VECTOR_BYTES 16
#endif
#endif

#if defined(__AVX512F__) || defined(__aarch64__)  // These have 32 vector registers.
#define KPNC_TILE_VECTORS 4
#else
#define KPNC_TILE_VECTORS 2
#endif

enum { KPNC_TILE_ROWS = 4, KPNC_ROW_VECTORS = 8 };

// A vector type that needs only the alignment of its elements.
#define KPNC_VECTOR_TYPE(T, lanes) \
  typedef T kpnc_vector_##T        \
      __attribute__((vector_size(sizeof(T) * (lanes)), aligned(sizeof(T)), may_alias, unused))

#define KPNC_VECTOR_TYPES(lanes)     \
  KPNC_VECTOR_TYPE(int8_t, lanes);   \
  KPNC_VECTOR_TYPE(uint8_t, lanes);  \
  KPNC_VECTOR_TYPE(int16_t, lanes);  \
  KPNC_VECTOR_TYPE(uint16_t, lanes); \
  KPNC_VECTOR_TYPE(int32_t, lanes);  \
  KPNC_VECTOR_TYPE(uint32_t, lanes); \
  KPNC_VECTOR_TYPE(int64_t, lanes);  \
  KPNC_VECTOR_TYPE(uint64_t, lanes); \
  KPNC_VECTOR_TYPE(float, lanes);    \
  KPNC_VECTOR_TYPE(double, lanes)

// Subtracting zero, unlike adding it, keeps a negative zero.
#define KPNC_SPLAT(T, scalar) ((T)(scalar) - (kpnc_vector_##T){0})
#define KPNC_CONVERT(T, vector) __builtin_convertvector(vector, kpnc_vector_##T)
// As kpnc_single.
#define KPNC_SINGLE(vector)                                                             \
  __extension__({                                                                       \
    const kpnc_vector_float kpnc_narrow = KPNC_CONVERT(float, vector);                  \
    kpnc_narrow + (kpnc_vector_float)((kpnc_vector_uint32_t)kpnc_narrow & 0x80000000u); \
  })
// Converts to a wider type lane by lane. With KPNC_CONVERT, GCC would widen each half of the vector by
// itself, and then join them.
#define KPNC_WIDEN(T, vector)                                                           \
  __extension__({                                                                       \
    T kpnc_wide[sizeof(kpnc_vector_##T) / sizeof(T)];                                   \
    KPNC_UNROLL                                                                         \
    for (unsigned kpnc_lane = 0; kpnc_lane < sizeof kpnc_wide / sizeof(T); ++kpnc_lane) \
      kpnc_wide[kpnc_lane] = (vector)[kpnc_lane];                                       \
    *(const kpnc_vector_##T*)kpnc_wide;                                                 \
  })
// U is the unsigned type as wide as T, in which integers wrap and lanes are masked.
#define KPNC_ON_BITS(T, U, a, operator, b) \
  ((kpnc_vector_##T)((kpnc_vector_##U)(a) operator(kpnc_vector_##U)(b)))
#define KPNC_WHERE(U, mask, a) (KPNC_CONVERT(U, mask) & (kpnc_vector_##U)(a))
#define KPNC_BLEND(T, U, mask, a, b) \
  ((kpnc_vector_##T)(KPNC_WHERE(U, mask, a) | (~KPNC_CONVERT(U, mask) & (kpnc_vector_##U)(b))))

// kpnc_saturate on vectors, from the float type F to a T of at most 16 bits. The three comparisons are
// independent of each other, and NaN fails them all, which gives 0.
#define KPNC_SATURATE(T, F, U, vector, lowest, highest)                                  \
  __extension__({                                                                        \
    const kpnc_vector_##F kpnc_sign =                                                    \
        KPNC_ON_BITS(F, U, vector, &, KPNC_SPLAT(F, (lowest) < 0 ? -0.0 : 0.0));         \
    const kpnc_vector_##F kpnc_near =                                                    \
        (vector) + KPNC_ON_BITS(F, U, kpnc_sign, |, KPNC_SPLAT(F, KPNC_BELOW_HALF_##F)); \
    const kpnc_vector_##U kpnc_held =                                                    \
        KPNC_WHERE(U, (kpnc_near > (lowest)) & (kpnc_near < (highest)), kpnc_near) |     \
        KPNC_WHERE(U, kpnc_near <= (lowest), KPNC_SPLAT(F, lowest)) |                    \
        KPNC_WHERE(U, kpnc_near >= (highest), KPNC_SPLAT(F, highest));                   \
    KPNC_CONVERT(T, KPNC_CONVERT(int32_t, (kpnc_vector_##F)kpnc_held));                  \
  })

// Runs a loop as whole vectors, and then one more vector that overlaps the one before. That suits only
// firings that may run twice. The C compiler would do the remainder one element at a time.
typedef struct {
  int64_t first, last, end, count;
} kpnc_lanes;

static inline kpnc_lanes kpnc_first_lanes(int64_t first, int64_t end, int bytes_each) {
  const int64_t count = KPNC_VECTOR_BYTES / bytes_each, length = end - first + 1;
  return (kpnc_lanes){first, length < count ? end : end - length % count, end, count};
}

static inline void kpnc_last_lanes(kpnc_lanes* lanes) {
  lanes->first = lanes->last < lanes->end ? lanes->end - lanes->count + 1 : lanes->end + 1;
  lanes->last = lanes->end;
}

// The distance in elements from one thread's private array to the next, so that they share no cache line.
static inline int64_t kpnc_private_length(int64_t length) {
  return (length / KPNC_CACHE_LINE + 1) * KPNC_CACHE_LINE;
}

static inline double kpnc_trips(int64_t extent) { return extent > 0 ? (double)extent : 0; }

// Halving.

enum {
  KPNC_MOST_CUTS = 8,
  KPNC_HAZARD = 1 << KPNC_MOST_CUTS,  // Marks a hazard. The lower bits say which cuts may remove it.
  KPNC_MOST_BOXES = 48
};

typedef struct {
  int64_t low[KPNC_MOST_CUTS], high[KPNC_MOST_CUTS];
} kpnc_box;

// The current box, and a stack of those still to run.
typedef struct {
  kpnc_box box;
  int waiting;
  kpnc_box stack[KPNC_MOST_BOXES];
} kpnc_boxes;

static inline void kpnc_start_boxes(kpnc_boxes* boxes, int cuts, kpnc_box whole) {
  boxes->stack[0] = whole;
  boxes->waiting = 1;
  for (int cut = 0; cut < cuts; ++cut) {
    if (whole.high[cut] < whole.low[cut]) boxes->waiting = 0;
  }
}

static inline bool kpnc_next_box(kpnc_boxes* boxes) {
  if (boxes->waiting == 0) return false;
  boxes->box = boxes->stack[--boxes->waiting];
  return true;
}

// Halves the current box along the longest of the hazard's cuts, and pushes both halves. Returns false if all
// those cuts are down to their quanta, or the stack is full.
static inline bool kpnc_halve(kpnc_boxes* boxes, int hazard, int cuts, const int64_t* quanta) {
  const kpnc_box* box = &boxes->box;
  int longest = -1;
  int64_t length = 0;
  for (int cut = 0; cut < cuts; ++cut) {
    const int64_t own = box->high[cut] - box->low[cut] + 1;
    if (!(hazard >> cut & 1) || own <= quanta[cut] || own <= length) continue;
    longest = cut;
    length = own;
  }
  if (longest < 0 || boxes->waiting + 2 > KPNC_MOST_BOXES) return false;
  const int64_t middle = box->low[longest] + kpnc_pieces(length, 2 * quanta[longest]) * quanta[longest];
  kpnc_box* halves = &boxes->stack[boxes->waiting];
  halves[0] = halves[1] = *box;
  halves[0].low[longest] = middle;
  halves[1].high[longest] = middle - 1;
  boxes->waiting += 2;
  return true;
}

#endif
