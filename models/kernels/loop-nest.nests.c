// Nests whose order, tiling or grouping decides how they use the caches and the vector units.
// Flags:
#include "harness.h"

enum { kSide = 256, kProductSide = 128, kLength = 2048 };

uint32_t grid[kSide][kSide], other_grid[kSide][kSide], column_sums[kSide];
uint32_t left[kProductSide][kProductSide], right[kProductSide][kProductSide],
    product[kProductSide][kProductSide];
float field[kSide][kSide], next_field[kSide][kSide];

KERNEL void kernel_column_walk(void) {
  for (size_t column = 0; column < kSide; column++) {
    for (size_t row = 0; row < kSide; row++) grid[row][column] += other_grid[row][column] >> 1;
  }
}

// One of the two walks is against the grain in either order, so only tiles help.
KERNEL void kernel_transpose(void) {
  for (size_t i = 0; i < kSide; i++) {
    for (size_t j = 0; j < kSide; j++) other_grid[i][j] ^= grid[j][i];
  }
}

KERNEL void kernel_product(void) {
  for (size_t i = 0; i < kProductSide; i++) {
    for (size_t j = 0; j < kProductSide; j++) {
      for (size_t k = 0; k < kProductSide; k++) product[i][j] += left[i][k] * right[k][j];
    }
  }
}

// Rows that are jammed together share the loads of the vector.
KERNEL void kernel_matrix_vector(uint32_t* restrict out, const uint32_t* restrict vector) {
  for (size_t i = 0; i < kSide; i++) {
    uint32_t sum = 0;
    for (size_t j = 0; j < kSide; j++) sum += grid[i][j] * vector[j];
    out[i] = sum;
  }
}

KERNEL void kernel_stencil(void) {
  for (size_t j = 1; j < kSide - 1; j++) {
    for (size_t i = 1; i < kSide - 1; i++) {
      next_field[i][j] = 0.2f * (field[i][j] + field[i - 1][j] + field[i + 1][j] + field[i][j - 1] +
                                 field[i][j + 1]);
    }
  }
}

// The recurrence keeps the other statement scalar until the loop is split.
KERNEL void kernel_mixed_loop(uint32_t* chain, uint32_t* out, const uint32_t* x, const uint32_t* y,
                              size_t n) {
  for (size_t i = 0; i + 1 < n; i++) {
    chain[i + 1] = chain[i] + x[i];
    out[i] = y[i] * y[i] / 7 + (y[i] >> 3);
  }
}

static uint32_t chain[kLength], out[kLength], x[kLength], y[kLength];

int main(int argc, char** argv) {
  start(argc, argv);
  fill_bytes(grid, sizeof grid);
  fill_bytes(other_grid, sizeof other_grid);
  fill_bytes(left, sizeof left);
  fill_bytes(right, sizeof right);
  fill_bytes(x, sizeof x);
  fill_bytes(y, sizeof y);
  fill_floats((float*)field, kSide * kSide - 1);

  REPEAT(15, kernel_column_walk());
  mix_bytes(grid, sizeof grid);
  report("column_walk");
  REPEAT(100, kernel_transpose(); grid[call % kSide][0]++);
  mix_bytes(other_grid, sizeof other_grid);
  report("transpose");
  REPEAT(6, kernel_product());
  mix_bytes(product, sizeof product);
  report("product");
  REPEAT(3300, kernel_matrix_vector(column_sums, x));
  mix_bytes(column_sums, sizeof column_sums);
  report("matrix_vector");
  REPEAT(27, kernel_stencil());
  mix_floats((float*)next_field, kSide * kSide);
  report("stencil");
  REPEAT(2800, kernel_mixed_loop(chain, out, x, y, kLength));
  mix_bytes(chain, sizeof chain);
  mix_bytes(out, sizeof out);
  report("mixed_loop");
}
