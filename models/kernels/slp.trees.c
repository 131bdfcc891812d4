// Horizontal reductions of every kind, and straight-line trees. The loop vectorizer is off, so that
// what is vectorized here is SLP's work.
// Flags: -fno-vectorize
#include "harness.h"

enum { kRows = 128, kWidest = 16 };

#define ADD(a, b) ((a) + (b))
#define MUL(a, b) ((a) * (b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define REDUCTION(name, type, width, op)                             \
  KERNEL void name(type* restrict out, const type* restrict in) {    \
    for (size_t row = 0; row < kRows; row++, in += width) {          \
      type result = in[0];                                           \
      for (size_t i = 1; i < width; i++) result = op(result, in[i]); \
      out[row] = result;                                             \
    }                                                                \
  }

REDUCTION(kernel_add, uint32_t, 16, ADD)
REDUCTION(kernel_mul, uint32_t, 8, MUL)
REDUCTION(kernel_and, uint64_t, 4, AND)
REDUCTION(kernel_or, uint32_t, 4, OR)
REDUCTION(kernel_xor, uint64_t, 8, XOR)
REDUCTION(kernel_smin, int32_t, 8, MIN)
REDUCTION(kernel_smax, int64_t, 4, MAX)
REDUCTION(kernel_umin, uint16_t, 16, MIN)
REDUCTION(kernel_umax, uint32_t, 4, MAX)

// These may be reordered. Their data are small powers of two, which give one result in any order.
#pragma float_control(precise, off, push)
REDUCTION(kernel_fadd, float, 16, ADD)
REDUCTION(kernel_fmul, double, 4, MUL)
REDUCTION(kernel_fmin, float, 8, __builtin_fminf)
REDUCTION(kernel_fmax, double, 8, __builtin_fmax)
#pragma float_control(pop)

// Lanes that alternate between two operations, on strict floating point.
KERNEL void kernel_butterfly(double* restrict out, const double* restrict in) {
  for (size_t row = 0; row < kRows; row++, in += 4, out += 4) {
    out[0] = (in[0] + in[2]) * 0.7;
    out[1] = (in[1] - in[3]) * 0.3;
    out[2] = (in[2] + in[1]) * 1.9;
    out[3] = (in[3] - in[0]) * 1.1;
  }
}

// Four chains whose latency, and not their throughput, sets the time.
KERNEL void kernel_hash_lanes(uint64_t* restrict lanes, const uint64_t* restrict in) {
  for (size_t row = 0; row < kRows; row++, in += 4) {
    for (size_t i = 0; i < 4; i++) {
      const uint64_t sum = lanes[i] + in[i];
      lanes[i] = (sum << 31 | sum >> 33) * 0x9e3779b185ebca87u;
    }
  }
}

KERNEL void kernel_small_tree(uint32_t* restrict out, const uint32_t* restrict in) {
  for (size_t row = 0; row < kRows; row++, in += 16, out += 4) {
    for (size_t i = 0; i < 4; i++) out[i] = in[i] - in[8 + i];
  }
}

KERNEL void kernel_triples(uint32_t* restrict out, const uint32_t* restrict in) {
  for (size_t row = 0; row < kRows; row++, in += 16, out += 4) {
    for (size_t i = 0; i < 3; i++) out[i] = ((in[i] + in[4 + i]) ^ in[8 + i]) - in[12 + i];
  }
}

// A small tree whose operands have to be gathered.
KERNEL void kernel_gathered(uint32_t* restrict out, const uint32_t* restrict in) {
  for (size_t row = 0; row < kRows; row++, in++, out += 4) {
    out[0] = in[0] / 7;
    out[1] = in[130] / 7;
    out[2] = in[270] / 7;
    out[3] = in[420] / 7;
  }
}

static union {
  uint16_t u16[kRows * kWidest];
  uint32_t u32[kRows * kWidest];
  int32_t i32[kRows * kWidest];
  uint64_t u64[kRows * kWidest];
  int64_t i64[kRows * kWidest];
  float f32[kRows * kWidest];
  double f64[kRows * kWidest];
} in, out;

SUPPORT float power_of_two(void) {
  const float powers[] = {0.25f, -0.5f, 1, -1, 2, -4, 8, 16};
  return powers[random_bits() % COUNT(powers)];
}

#define MEASURE(name, calls, lane)                 \
  REPEAT(calls, kernel_##name(out.lane, in.lane)); \
  mix_bytes(&out, kRows * 4 * sizeof out.lane[0]); \
  report(#name)

int main(int argc, char** argv) {
  start(argc, argv);
  fill_bytes(&in, sizeof in);
  MEASURE(add, 18000, u32);
  MEASURE(mul, 27000, u32);
  MEASURE(and, 43000, u64);
  MEASURE(or, 37000, u32);
  MEASURE(xor, 28000, u64);
  MEASURE(smin, 27000, i32);
  MEASURE(smax, 37000, i64);
  MEASURE(umin, 43000, u16);
  MEASURE(umax, 37000, u32);
  MEASURE(hash_lanes, 7700, u64);
  MEASURE(small_tree, 67000, u32);
  MEASURE(triples, 30000, u32);
  MEASURE(gathered, 5000, u32);

  for (size_t i = 0; i < COUNT(in.f32); i++) in.f32[i] = power_of_two();
  MEASURE(fadd, 22000, f32);
  MEASURE(fmin, 27000, f32);
  for (size_t i = 0; i < COUNT(in.f64); i++) in.f64[i] = power_of_two();
  MEASURE(fmul, 43000, f64);
  MEASURE(fmax, 30000, f64);

  fill_doubles(in.f64, 4 * kRows);
  REPEAT(23000, kernel_butterfly(out.f64, in.f64));
  mix_doubles(out.f64, 4 * kRows);
  report("butterfly");
}
