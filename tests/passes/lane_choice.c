// A compare's lanes that choose between real numbers have a cost of their own, which leaves those
// that choose between integers alone.
// RUN: %clang -emit-llvm %s | FileCheck %s --check-prefixes=REAL,WHOLE
// RUN: %with 'cost.insert-extract[slp,extract-choice,mask]=1600' -- %clang -emit-llvm %s | FileCheck %s --check-prefixes=SCALAR,WHOLE

#define ROUND(T, name)                                               \
  void name(T* restrict out, const T* a, const T* b, const int* x) { \
    for (int j = 0; j < 8; j++) {                                    \
      T v = a[j] * b[j] * a[j + 8];                                  \
      out[x[j]] = v + (v > 0 ? 5 : (T)3);                            \
    }                                                                \
  }

// REAL: extractelement <8 x i1>
// SCALAR-NOT: x i1>
ROUND(float, real)

// WHOLE-LABEL: @whole(
// WHOLE: extractelement <8 x i1>
ROUND(int, whole)
