; Rust's library asks whether a value is constant only to save time, so that holds no plan back.
; RUN: %with 'f:inline.extra-threshold=-1000' -- opt -O2 -S %s | FileCheck %s --check-prefix=TUNED
; RUN: sed 's/!"rustc/!"clang/' %s | %with 'f:inline.extra-threshold=-1000' -- opt -O2 -S | FileCheck %s --check-prefix=HELD
; TUNED: call i32 @power
; HELD-NOT: call i32 @power
target triple = "x86_64-unknown-linux-gnu"

define i32 @power(i32 %base, i32 %count) {
  %known = call i1 @llvm.is.constant.i32(i32 %base)
  %shifted = shl i32 1, %count
  %product = mul i32 %base, %count
  %result = select i1 %known, i32 %shifted, i32 %product
  ret i32 %result
}

define i32 @f(i32 %count) {
  %result = call i32 @power(i32 2, i32 %count)
  ret i32 %result
}

!llvm.ident = !{!0}
!0 = !{!"rustc version 1.95.0"}
