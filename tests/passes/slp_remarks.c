// LLVM crashes if it is asked to word the remark on this reduction's second tree. The first tree
// has replaced the lanes of `v` by then.
// RUN: rm -rf %t && echo '{"format_version": 1, "watch": ["*"]}' > %t.json
// RUN: %clang %s -o %t.bare
// RUN: %clang %s -o %t.watched -fpass-plugin=%plugin -mllvm -truecost-plan=%t.json -mllvm -truecost-log=%t
// RUN: cmp %t.bare %t.watched

// The other reduction is still seen.
// RUN: cat %t/*.json | FileCheck %s
// CHECK: 2 of them reductions

// The guard also listens to remarks, in its rehearsal of a file that has something to pin.
// RUN: %with mixed:inline.extra-threshold=500 -- %clang -DREHEARSED %s -o /dev/null

typedef int Lanes __attribute__((vector_size(32)));

#define TERM(i) ((v[i] ^ b[i]) * 5)
int mixed(const short* b, Lanes v, Lanes w, const int* more) {
  // SLP takes the last block first.
  if (more[0] + more[1] + more[2] + more[3] + more[4] + more[5] + more[6] + more[7] == 9) return 0;
  return TERM(6) ^ w[2] ^ v[2] ^ v[7] ^ TERM(7) ^ TERM(2) ^ TERM(4) ^ v[5] ^ v[1] ^ TERM(5) ^
         TERM(3) ^ w[1] ^ w[0] ^ TERM(0) ^ TERM(1);
}

#ifdef REHEARSED
double fused(double a, double b, double c) { return a * b + c; }
#endif
