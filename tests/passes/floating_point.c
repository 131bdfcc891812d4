// A knob is held back in a function whose floating-point results it could change.
// RUN: %with vectorize.width=16 -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,ORDERED,STEERED
// No flag of this compile allows another order, so there is nothing to free.
// RUN: %with 'vectorize.width=16!' -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,ORDERED,STEERED
// RUN: %with vectorize.width=16 -- %clang -emit-llvm -ffp-contract=fast %s | FileCheck %s --check-prefixes=CHECK,ORDERED,HELD
// RUN: %with 'vectorize.width=16!' -- %clang -emit-llvm -ffp-contract=fast %s | FileCheck %s --check-prefixes=CHECK,ORDERED,STEERED
// RUN: %with vectorize.width=16 -- %clang -emit-llvm -ffast-math %s | FileCheck %s --check-prefixes=CHECK,LLVMS-ORDER,HELD
// RUN: %with 'vectorize.width=16!' -- %clang -emit-llvm -ffast-math %s | FileCheck %s --check-prefixes=CHECK,NEW-ORDER,STEERED
// RUN: %with vectorize.width=1 -- %clang -emit-llvm -fno-math-errno -fveclib=libmvec %s | FileCheck %s --check-prefix=LIBRARY

// The loop beside a strict sum is still free.
// CHECK-LABEL: @sum(
// ORDERED: store <16 x i32>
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

// A pinned sinf is computed at run time, even where the plan makes its argument a constant.
// RUN: %with unroll.full=1 -- %clang -emit-llvm %s | FileCheck %s --check-prefix=SINE
// SINE-LABEL: @table(
// SINE: call float @sinf(float {{.*}}1.990000e+02)
void table(float* out) {
  for (int i = 0; i < 200; i++) out[i] = __builtin_sinf((float)i);
}

// The bare compiler folds these, so early knobs are held back. The loop is certified after that.
// RUN: %with unroll.full=0 vectorize.width=16 -- %clang -emit-llvm %s | FileCheck %s --check-prefix=FOLDED
// FOLDED-LABEL: @folded_early(
// FOLDED-NOT: sinf
// FOLDED: store <16 x float>
void folded_early(float* restrict out, float* restrict few, int n) {
  for (int i = 0; i < 3; i++) few[i] = __builtin_sinf((float)i + 0.5F);
  for (int i = 0; i < n; i++) out[i] = out[i] * out[i] + 1;
}

// A conversion is vectorized anew only where its operand is known to be in range.
// RUN: %with vectorize.width=64 -- %clang -emit-llvm %s | FileCheck %s --check-prefix=BYTES
// BYTES-LABEL: @clamped(
// BYTES: fptoui <64 x float>
void clamped(unsigned char* restrict out, const float* restrict x, int n) {
  for (int i = 0; i < n; i++) out[i] = (x[i] < 0 ? 0 : x[i] > 1 ? 1 : x[i]) * 255 + 0.5F;
}

// BYTES-LABEL: @clamped_too_high(
// BYTES-NOT: fptoui <64 x float>
void clamped_too_high(unsigned char* restrict out, const float* restrict x, int n) {
  for (int i = 0; i < n; i++) out[i] = (x[i] < 0 ? 0 : x[i] > 1 ? 1 : x[i]) * 256;
}
