// The log prices a loop as the vectorizer does: a strided access and its shuffles are one item.
// RUN: rm -rf %t && echo '{"format_version": 1, "watch": ["*"]}' > %t.json
// RUN: %clang %s -o /dev/null -fpass-plugin=%plugin -mllvm -truecost-plan=%t.json \
// RUN:   -mllvm -truecost-log=%t -mllvm -truecost-prices
// RUN: cat %t/*.json | FileCheck %s --implicit-check-not=options

// CHECK: "count":0.125,"knob":"cost.interleaved","op":"load","type":"v24i32"
// CHECK-SAME: "count":0.125,"knob":"cost.interleaved","op":"store","type":"v16i32"
// CHECK-SAME: "width":8
// CHECK-SAME: "isa":"x86-64-v3:{{[0-9a-f]+}}"
void spread(int* restrict out, const int* restrict in, long n) {
#pragma clang loop vectorize_width(8) interleave_count(1)
  for (long i = 0; i < n; i++) {
    out[2 * i] = in[3 * i] * in[3 * i + 1];
    out[2 * i + 1] = in[3 * i + 2] >> in[3 * i];
  }
}
