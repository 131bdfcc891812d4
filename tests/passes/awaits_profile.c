// A profile is matched by control flow, so nothing is steered before it is taken or read.
// RUN: %clang -emit-llvm -fprofile-generate %s | grep '^@__profd_f' > %t.bare
// RUN: %with 'select.speculation=0' -- %clang -emit-llvm -fprofile-generate %s | grep '^@__profd_f' | not diff - %t.bare
// RUN: %with 'select.speculation=0' -- %clang -emit-llvm -fprofile-generate -mllvm -truecost-await-profile %s | grep '^@__profd_f' | diff - %t.bare

int f(int a, int b) {
  if (a > b) a = a * 3 + b;
  return a;
}
