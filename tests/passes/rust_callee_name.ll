; The log names a Rust callee as its source does.
; RUN: rm -rf %t && echo '{"format_version": 1, "watch": ["f"]}' > %t.json
; RUN: opt -load-pass-plugin=%plugin -truecost-plan=%t.json -truecost-log=%t -O2 -disable-output %s
; RUN: cat %t/*.json | FileCheck %s
; CHECK: inlined mixer::kernel
target triple = "x86_64-unknown-linux-gnu"

define i32 @_ZN5mixer6kernel17h0123456789abcdefE(i32 %base, i32 %count) {
  %product = mul i32 %base, %count
  ret i32 %product
}

define i32 @f(i32 %count) {
  %result = call i32 @_ZN5mixer6kernel17h0123456789abcdefE(i32 3, i32 %count)
  ret i32 %result
}
