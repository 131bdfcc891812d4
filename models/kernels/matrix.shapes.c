// Products and transposes of clang's matrix types, in several shapes.
// Flags: -fenable-matrix
#include "harness.h"

enum { kBatch = 16, kMostElements = 16 * 16 };

#define MATRIX(type, rows, columns) type __attribute__((matrix_type(rows, columns)))
typedef MATRIX(double, 8, 8) Double8x8;
typedef MATRIX(float, 4, 4) Float4x4;
typedef MATRIX(float, 8, 4) Float8x4;
typedef MATRIX(float, 4, 8) Float4x8;
typedef MATRIX(uint32_t, 4, 4) Int4x4;
typedef MATRIX(uint32_t, 16, 8) Int16x8;
typedef MATRIX(uint32_t, 8, 8) Int8x8;
typedef MATRIX(uint32_t, 1, 16) IntRow;
typedef MATRIX(uint32_t, 16, 1) IntColumn;
typedef MATRIX(uint32_t, 1, 1) IntScalar;
typedef MATRIX(float, 1, 16) FloatRow;
typedef MATRIX(float, 16, 1) FloatColumn;
typedef MATRIX(float, 1, 1) FloatScalar;

// A batch keeps the cost of a call small beside that of a small product.
#define BATCH _Pragma("clang loop unroll(disable)") for (size_t i = 0; i < kBatch; i++)
#define PRODUCT(name, Out, Left, Right)                                                  \
  KERNEL void name(Out* restrict out, const Left* restrict a, const Right* restrict b) { \
    BATCH out[i] = a[i] * b[i];                                                          \
  }

// LLVM fuses a product with its store only where the address does not vary in a loop.
KERNEL void kernel_multiply_double(Double8x8* out, const Double8x8* a, const Double8x8* b) {
  *out = *a * *b;
}

KERNEL void kernel_multiply_tall(Int16x8* out, const Int16x8* a, const Int8x8* b) {
  *out = *a * *b;
}

KERNEL void kernel_multiply_small(Int4x4* out, const Int4x4* a, const Int4x4* b) { *out = *a * *b; }

PRODUCT(kernel_dot_integer, IntScalar, IntRow, IntColumn)

// Only a sum that may be reordered becomes a reduction. Its data are exact in any order.
#pragma float_control(precise, off, push)
PRODUCT(kernel_dot_float, FloatScalar, FloatRow, FloatColumn)
#pragma float_control(pop)

KERNEL void kernel_transpose(Int8x8* restrict out, const Int8x8* restrict a) {
  BATCH out[i] = __builtin_matrix_transpose(a[i]);
}

KERNEL void kernel_multiply_add_transpose(Float4x8* restrict out, const Float8x4* restrict a,
                                          const Float4x4* restrict b) {
  BATCH out[i] = __builtin_matrix_transpose(a[i] * b[i] + a[i]);
}

static _Alignas(64) union {
  uint32_t u32[kBatch * kMostElements];
  float f32[kBatch * kMostElements];
  double f64[kBatch * kMostElements];
} a, b, out;

#define MEASURE(name, calls, mix_output, ...)             \
  memset(&out, 0, sizeof out);                            \
  REPEAT(calls, kernel_##name((void*)&out, __VA_ARGS__)); \
  mix_output;                                             \
  report(#name)
#define OPERANDS (void*)&a, (void*)&b

int main(int argc, char** argv) {
  start(argc, argv);
  fill_bytes(&a, sizeof a);
  fill_bytes(&b, sizeof b);
  MEASURE(multiply_tall, 200000, mix_bytes(&out, sizeof out.u32), OPERANDS);
  MEASURE(multiply_small, 800000, mix_bytes(&out, sizeof out.u32), OPERANDS);
  MEASURE(dot_integer, 250000, mix_bytes(&out, sizeof out.u32), OPERANDS);
  MEASURE(transpose, 33000, mix_bytes(&out, sizeof out.u32), (void*)&a);

  fill_doubles(a.f64, 64);
  fill_doubles(b.f64, 64);
  // These make one sum of negative zeros, which is lost if the sum starts from +0.
  for (size_t k = 0; k < 8; k++) a.f64[8 * k] = -0.0, b.f64[k] = 1;
  MEASURE(multiply_double, 230000, mix_doubles(out.f64, 64), OPERANDS);

  fill_floats(a.f32, kBatch * 32);
  fill_floats(b.f32, kBatch * 16);
  MEASURE(multiply_add_transpose, 43000, mix_floats(out.f32, kBatch * 32), OPERANDS);

  for (size_t i = 0; i < kBatch * 16; i++) {
    a.f32[i] = (float)(1 + random_bits() % 64);
    b.f32[i] = (float)(1 + random_bits() % 64);
  }
  MEASURE(dot_float, 250000, mix_floats(out.f32, kBatch), OPERANDS);
}
