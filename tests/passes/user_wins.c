// Pragmas, hints, attributes and flags win over a plan.
// RUN: %with vectorize.width=16 unroll.count=4 select.form=1 -- %clang -emit-llvm %s | FileCheck %s
// RUN: %with vectorize.width=16 -- %clang -emit-llvm -mllvm -force-vector-width=2 %s | FileCheck %s --check-prefix=OPTION
// RUN: %with vectorize.width=16 -- %clang -emit-llvm -fno-vectorize %s | FileCheck %s --check-prefix=OFF
// RUN: %with unroll.count=4 -- %clang -emit-llvm -fno-unroll-loops %s | FileCheck %s --check-prefix=ROLLED

// CHECK-LABEL: @open(
// CHECK: store <16 x i32>
// OPTION-LABEL: @open(
// OPTION-NOT: <16 x i32>
// OPTION: store <2 x i32>
// OFF-LABEL: @open(
// OFF-NOT: x i32>
// OFF-LABEL: @own_width(
void open(int* restrict out, const int* restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}

// CHECK-LABEL: @own_width(
// CHECK-NOT: <16 x i32>
// CHECK: store <4 x i32>
void own_width(int* restrict out, const int* restrict in, int n) {
#pragma clang loop vectorize_width(4)
  for (int i = 0; i < n; i++) out[i] += in[i];
}

// CHECK-LABEL: @own_refusal(
// CHECK-NOT: x i32>
// CHECK: store i32
// CHECK-NOT: store
void own_refusal(int* restrict out, const int* restrict in, int n) {
#pragma clang loop vectorize(disable) interleave(disable) unroll(disable)
  for (int i = 0; i < n; i++) out[i] += in[i];
}

// CHECK-LABEL: @own_form(
// CHECK: select {{.*}} !unpredictable
// CHECK-NOT: !prof
int own_form(int a, int b, int c) { return __builtin_unpredictable(a < b) ? c : b; }

// CHECK-LABEL: @unoptimized(
// CHECK-NOT: x i32>
__attribute__((optnone)) void unoptimized(int* restrict out, const int* restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] += in[i];
}

// CHECK-LABEL: @recurrence(
// CHECK-COUNT-4: mul
// ROLLED-LABEL: @recurrence(
// ROLLED: mul
// ROLLED-NOT: mul
unsigned recurrence(const unsigned* in, int n) {
  unsigned hash = 0;
  for (int i = 0; i < n; i++) hash = hash * 77 ^ in[i];
  return hash;
}
