// Two nests have one setting, and the pass changes only the first. The log says so.
// REQUIRES: polly
// DEFINE: %{knob} =
// DEFINE: %{value} =
// DEFINE: %{log} = rm -rf %t && echo '{"format_version": 1, "watch": ["*"], "overrides": \
// DEFINE:   [{"layer": "LAYER_FILE", "knob": "%{knob}", "value": %{value}}]}' > %t.json && \
// DEFINE:   %clang %s -o /dev/null -fpass-plugin=%plugin -mllvm -truecost-plan=%t.json \
// DEFINE:     -mllvm -truecost-log=%t && cat %t/*.json

// REDEFINE: %{knob} = nest.interchange
// REDEFINE: %{value} = 1
// RUN: %{log} | FileCheck %s -DDONE=interchanged
// REDEFINE: %{knob} = nest.polly
// REDEFINE: %{value} = 32
// RUN: %{log} | FileCheck %s -DDONE='Polly, tiles of 32'

// CHECK: "summary":"[[DONE]]","transform":"loop-nest"
// CHECK-SAME: "summary":"left as written","transform":"loop-nest"

enum { kSize = 128 };
int sums[kSize][kSize][kSize], terms[kSize][kSize][kSize], table[kSize][kSize];

void two_nests(void) {
  for (long i = 0; i < kSize; i++) {
    for (long j = 0; j < kSize; j++) {
      for (long k = 0; k < kSize; k++) sums[i][k][j] += terms[i][k][j];
    }
  }
  for (long i = 0; i < kSize; i++) {
    for (long j = 0; j < kSize; j++) table[i][j] = i ^ j;
  }
}
