; The code for backtraces leaves with what only it uses, and what both sides write stays one.
; RUN: opt -load-pass-plugin=%plugin -O0 -truecost-prepare-rust=%t.bc -truecost-source=main.rs -S %s \
; RUN:   | FileCheck %s --check-prefix=KEPT --implicit-check-not=@cache --implicit-check-not=@parse --implicit-check-not=@small
; RUN: opt -S %t.bc | FileCheck %s --check-prefix=MOVED --implicit-check-not=llvm.used
; KEPT: source_filename = "main.rs"
; KEPT: @count = hidden global i32 0
; KEPT: @text = private unnamed_addr constant
; KEPT: define hidden void @write(
; KEPT: declare hidden void @_ZN3std12backtrace_rs7resolve17h0123456789abcdefE(
; KEPT: define void @main(
; MOVED: @count = external hidden global i32
; MOVED: @cache = internal global i32 0
; MOVED: @text = private unnamed_addr constant
; MOVED: declare hidden void @write(
; MOVED: define internal void @parse(
; MOVED: define hidden void @_ZN3std12backtrace_rs7resolve17h0123456789abcdefE(
; MOVED: declare void @main(
target triple = "x86_64-unknown-linux-gnu"

@count = internal global i32 0
@cache = internal global i32 0
@text = private unnamed_addr constant [2 x i8] c"at"
@llvm.used = appending global [1 x ptr] [ptr @main], section "llvm.metadata"

define internal void @write(ptr %what) noinline {
  store volatile ptr %what, ptr null
  ret void
}

define internal void @parse() {
  store i32 1, ptr @cache
  store i32 1, ptr @count
  call void @write(ptr @text)
  ret void
}

define internal void @_ZN3std12backtrace_rs7resolve17h0123456789abcdefE() {
  call void @parse()
  ret void
}

define internal void @small() {
  store i32 2, ptr @count
  ret void
}

define void @main() {
  call void @small()
  call void @write(ptr @text)
  call void @_ZN3std12backtrace_rs7resolve17h0123456789abcdefE()
  ret void
}
