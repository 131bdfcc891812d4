// A knob is held back exactly where it could change a floating-point result.
// RUN: %with vectorize.width=16 -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,ORDERED,STEERED
// No flag of this compile allows another order, so there is nothing to free.
// RUN: %with 'vectorize.width=16!' -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,ORDERED,STEERED
// RUN: %with vectorize.width=16 -- %clang -emit-llvm -ffp-contract=fast %s | FileCheck %s --check-prefixes=CHECK,ORDERED,HELD
// RUN: %with 'vectorize.width=16!' -- %clang -emit-llvm -ffp-contract=fast %s | FileCheck %s --check-prefixes=CHECK,ORDERED,STEERED
// RUN: %with vectorize.width=16 -- %clang -emit-llvm -ffast-math %s | FileCheck %s --check-prefixes=CHECK,LLVMS-ORDER,HELD
// RUN: %with 'vectorize.width=16!' -- %clang -emit-llvm -ffast-math %s | FileCheck %s --check-prefixes=CHECK,NEW-ORDER,STEERED
// RUN: %with vectorize.width=1 -- %clang -emit-llvm -fno-math-errno -fveclib=libmvec %s | FileCheck %s --check-prefix=LIBRARY

// The loop beside a sum is still free.
// CHECK-LABEL: @sum(
// CHECK: store <16 x i32>
// ORDERED-NOT: x float>
// LLVMS-ORDER: fadd fast <8 x float>
// NEW-ORDER: fadd fast <16 x float>
float sum(int* restrict counts, const float* restrict x, int n) {
  for (int i = 0; i < n; i++) counts[i] += i;
  float total = 0;
  for (int i = 0; i < n; i++) total += x[i];
  return total;
}

// CHECK-LABEL: @product_and_sum(
// STEERED: store <16 x float>
// HELD-NOT: <16 x float>
// HELD: store <8 x float>
void product_and_sum(float* restrict out, const float* restrict x, int n) {
  for (int i = 0; i < n; i++) out[i] += x[i] * x[i];
}

// CHECK-LABEL: @sines(
// LIBRARY-LABEL: @sines(
// LIBRARY: @_ZGV{{.*}}_sinf
void sines(float* restrict out, int n) {
  for (int i = 0; i < n; i++) out[i] = __builtin_sinf(out[i]);
}

// Unrolling a loop could hand a constant to a sinf after it, and to none before it.
// RUN: %with vectorize.width=16 -- %clang -emit-llvm %s | FileCheck %s --check-prefix=SINE
// SINE-LABEL: @sine_before(
// SINE: store <16 x i32>
float sine_before(int* restrict counts, int n, int which) {
  const float sine = __builtin_sinf(which ? 0.3F : (float)n);
  for (int i = 0; i < n; i++) counts[i] += i;
  return sine;
}

// SINE-LABEL: @sine_after(
// SINE-NOT: <16 x i32>
// SINE: store <8 x i32>
float sine_after(int* restrict counts, int n) {
  for (int i = 0; i < n; i++) counts[i] = i;
  return __builtin_sinf((float)counts[3]);
}
