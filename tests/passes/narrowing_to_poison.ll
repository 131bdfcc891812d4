; A shift by 1 is poison in one bit and not in 32, so no cost may narrow it.
; RUN: %with 'cost.arithmetic[vector-combine,lshr,v2i32]=10000' -- opt -passes='function(vector-combine),truecost-finish' -S %s | FileCheck %s

target triple = "x86_64-linux-gnu"

; CHECK-LABEL: @one_bit(
; CHECK: lshr <2 x i32>
define <2 x i32> @one_bit(<2 x i1> %flags, <2 x i32> %counts) "target-cpu"="x86-64-v3" {
  %by = and <2 x i32> %counts, splat (i32 1)
  %wide = zext <2 x i1> %flags to <2 x i32>
  %shifted = lshr <2 x i32> %wide, %by
  ret <2 x i32> %shifted
}

; The same costs do narrow the shift where that is legal.
; CHECK-LABEL: @eight_bits(
; CHECK: lshr <2 x i8>
define <2 x i32> @eight_bits(<2 x i8> %bytes, <2 x i32> %counts) "target-cpu"="x86-64-v3" {
  %by = and <2 x i32> %counts, splat (i32 1)
  %wide = zext <2 x i8> %bytes to <2 x i32>
  %shifted = lshr <2 x i32> %wide, %by
  ret <2 x i32> %shifted
}
