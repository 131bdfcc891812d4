// Packages: libgmm-dev
#include <gmm/gmm_kernel.h>

#include "../driver.h"

enum { kLength = 2000, kSide = 60 };
static gmm::csr_matrix<double> rows;
static gmm::csc_matrix<double> columns;
static gmm::dense_matrix<double> dense(opaque(kSide), kSide), product(kSide, kSide);
static std::vector<double> in(kLength), out(kLength);

TASK multiply_rows() {
  gmm::mult(rows, in, out);
  keep_real(out[9]);
}

TASK multiply_columns() {
  gmm::mult(columns, in, out);
  keep_real(out[9]);
}

TASK multiply_dense() {
  gmm::mult(dense, dense, product);
  keep_real(product(3, 4));
}

TASK update() {
  gmm::add(gmm::scaled(in, 1e-3), out);
  keep_real(gmm::vect_norminf(out));
}

static void work() {
  gmm::row_matrix<gmm::wsvector<double>> sparse(kLength, kLength);
  for (int i = 0; i < 7 * kLength; i++) {
    const int row = next_random() % kLength;
    sparse(row, (row + next_random() % 90) % kLength) = 1 + i % 5;
  }
  gmm::copy(sparse, rows);
  gmm::copy(sparse, columns);
  for (double& each : in) each = random_unit();
  for (double& each : dense) each = random_unit();
  REPEAT(1200, multiply_rows);
  REPEAT(780, multiply_columns);
  REPEAT(220, multiply_dense);
  REPEAT(3700, update);
}
