; Two shapes that are delicate for matrix lowering must verify and compute the same, whichever way
; the costs send them. The operands are constants, so that the result can be read from the IR.
; RUN: %with 'cost.reduction[matrix,,]=0' 'cost.arithmetic[matrix,,vector]=0' -- opt -passes='function(lower-matrix-intrinsics),truecost-finish' -S %s -o %t.cheap
; RUN: %with 'cost.reduction[matrix,,]=10000' matrix.force-fusion=1 matrix.tile-size=2 -- opt -passes='function(lower-matrix-intrinsics),truecost-finish' -S %s -o %t.dear
; RUN: FileCheck %s --check-prefix=CHEAP < %t.cheap
; RUN: FileCheck %s --check-prefix=DEAR < %t.dear
; RUN: opt -O2 -S %t.cheap | FileCheck %s
; RUN: opt -O2 -S %t.dear | FileCheck %s

target triple = "x86_64-linux-gnu"

; CHEAP: vector.reduce.add
; DEAR-NOT: vector.reduce.add
define internal <1 x i32> @dot_of_transposed_shuffle(<8 x i32> %a, <4 x i32> %b) {
  %picked = shufflevector <8 x i32> %a, <8 x i32> poison, <4 x i32> <i32 6, i32 4, i32 2, i32 0>
  %row = call <4 x i32> @llvm.matrix.transpose(<4 x i32> %picked, i32 4, i32 1)
  %dot = call <1 x i32> @llvm.matrix.multiply(<4 x i32> %row, <4 x i32> %b, i32 1, i32 4, i32 1)
  ret <1 x i32> %dot
}

; The two transposes are lifted over the sum and erased, and a product then needs the sum's shape.
define internal <4 x double> @product_of_lifted_sum(<6 x double> %a, <6 x double> %b) {
  %at = call <6 x double> @llvm.matrix.transpose(<6 x double> %a, i32 3, i32 2)
  %bt = call <6 x double> @llvm.matrix.transpose(<6 x double> %b, i32 3, i32 2)
  %sum = fadd <6 x double> %at, %bt
  %product = call <4 x double> @llvm.matrix.multiply(<6 x double> %sum, <6 x double> %a, i32 2, i32 3, i32 2)
  ret <4 x double> %product
}

; 7 * 1 + 5 * 10 + 3 * 100 + 1 * 1000
; CHECK-LABEL: @dot(
; CHECK-NEXT: ret <1 x i32> splat (i32 1357)
define <1 x i32> @dot() {
  %result = call <1 x i32> @dot_of_transposed_shuffle(<8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>, <4 x i32> <i32 1, i32 10, i32 100, i32 1000>)
  ret <1 x i32> %result
}

; The rows (2 3 4) and (5 6 7), times the columns (1 2 3) and (4 5 6).
; CHECK-LABEL: @product(
; CHECK-NEXT: ret <4 x double> <double 2.000000e+01, double 3.800000e+01, double 4.700000e+01, double 9.200000e+01>
define <4 x double> @product() {
  %result = call <4 x double> @product_of_lifted_sum(<6 x double> <double 1.0, double 2.0, double 3.0, double 4.0, double 5.0, double 6.0>, <6 x double> splat (double 1.0))
  ret <4 x double> %result
}
