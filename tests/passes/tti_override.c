// A cost alone decides whether one function is vectorized, and its twin is left as it was.
// RUN: %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,VECTOR
// RUN: %with 'tuned:cost.memory[,,vector]=5000' -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,SCALAR
//
// A cost reaches only the transform, the operation and the type that it names.
// RUN: %with 'tuned:cost.memory[slp,,vector]=5000' 'tuned:cost.arithmetic[,mul,vector]=5000' 'tuned:cost.memory[,,v4i64]=5000' -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,VECTOR
//
// A function's override beats the file's.
// RUN: %with 'cost.memory[,,vector]=5000' 'neighbour:cost.memory[,,vector]=100' -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,SCALAR

// CHECK-LABEL: @tuned(
// VECTOR: store <8 x i32>
// SCALAR-NOT: x i32>
void tuned(int* restrict out, const int* restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}

// CHECK-LABEL: @neighbour(
// CHECK: store <8 x i32>
void neighbour(int* restrict out, const int* restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}
