// Conjugate gradients on a sparse Poisson problem, and small dense factorizations.
// Packages: libeigen3-dev
#include <eigen3/Eigen/Cholesky>
#include <eigen3/Eigen/IterativeLinearSolvers>
#include <vector>

#include "inputs.h"

int main() {
  constexpr int kSide = 120;
  constexpr int kSize = kSide * kSide;
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < kSize; i++) {
    entries.emplace_back(i, i, 4);
    for (const int j : {i - kSide, i - 1, i + 1, i + kSide}) {
      if (j >= 0 && j < kSize) entries.emplace_back(i, j, -1);
    }
  }
  Eigen::SparseMatrix<double> poisson(kSize, kSize);
  poisson.setFromTriplets(entries.begin(), entries.end());
  const Eigen::ConjugateGradient<decltype(poisson), Eigen::Lower | Eigen::Upper> solver(poisson);
  const Eigen::VectorXd potential = solver.solve(Eigen::VectorXd::LinSpaced(kSize, 0, 5));
  add_to_checksum(potential.data(), sizeof(double) * kSize);

  using Matrix = Eigen::Matrix<float, 6, 6>;
  Matrix matrix = Matrix::NullaryExpr([] { return random_unit(); });
  for (int pass = 0; pass < 70000; pass++) {
    matrix(pass % 36) = random_unit();
    const Matrix normal = (matrix.transpose() * matrix) + Matrix::Identity();
    const Eigen::Vector<float, 6> solution = normal.llt().solve(matrix.col(0));
    add_to_checksum(solution.data(), sizeof solution);
  }
  return print_checksum();
}
