// Packages: libjama-dev
// Flags: -I/usr/include/tnt
#include <tnt.h>
// They need the header above.
#include <jama/jama_cholesky.h>
#include <jama/jama_lu.h>
#include <jama/jama_qr.h>
#include <jama/jama_svd.h>

#include "../driver.h"

using Table = TNT::Array2D<double>;
static Table matrix(opaque(48), 48);

TASK solve() { keep_real(JAMA::LU<double>(matrix).solve(matrix)[3][4]); }

TASK factor() { keep_real(JAMA::QR<double>(matrix).getQ()[3][4]); }

TASK take_root() { keep_real(JAMA::Cholesky<double>(matrix).solve(matrix)[3][4]); }

TASK decompose() { keep_real(JAMA::SVD<double>(matrix).norm2()); }

static void work() {
  for (int i = 0; i < matrix.dim1(); i++) {
    for (int j = 0; j <= i; j++) matrix[i][j] = matrix[j][i] = random_unit() + (i == j ? 40 : 0);
  }
  REPEAT(120, solve);
  REPEAT(52, factor);
  REPEAT(55, take_root);
  REPEAT(10, decompose);
}
