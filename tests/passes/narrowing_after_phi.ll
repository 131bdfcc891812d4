; With costs that favour it, the shift is narrowed, and its new trunc must not come between the phis.
; RUN: %with 'cost.arithmetic[vector-combine,lshr,v8i32]=10000' -- opt -passes='function(vector-combine),truecost-finish' -S %s | FileCheck %s

target triple = "x86_64-linux-gnu"

; CHECK: phi <8 x i32>
; CHECK-NEXT: phi i32
; CHECK: lshr <8 x i8>
define <8 x i32> @shift(<8 x i8> %bytes, <8 x i32> %counts, i1 %choice, ptr %out) "target-cpu"="x86-64-v3" {
entry:
  br i1 %choice, label %masked, label %join
masked:
  %small = and <8 x i32> %counts, splat (i32 3)
  br label %join
join:
  %by = phi <8 x i32> [ %small, %masked ], [ splat (i32 1), %entry ]
  %side = phi i32 [ 1, %masked ], [ 0, %entry ]
  store i32 %side, ptr %out
  %wide = zext <8 x i8> %bytes to <8 x i32>
  %shifted = lshr <8 x i32> %wide, %by
  ret <8 x i32> %shifted
}
