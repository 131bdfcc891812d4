#include "digest.h"

enum { kRounds = 96 };
static const uint8_t kTurns[7] = {13, 29, 41, 7, 53, 19, 37};

uint64_t digest(uint64_t count) {
  uint64_t hash = 0;
  for (uint64_t number = 0; number < count; number++) {
    uint64_t state[5] = {number, count, hash, ~number, 1};
    for (unsigned round = 0; round < kRounds; round++) {
      const uint64_t sum = state[round % 5] + state[(round + 2) % 5];
      const unsigned turn = kTurns[round % 7];
      state[round % 5] = (sum << turn | sum >> (64 - turn)) ^ state[(round + 1) % 5];
    }
    hash = state[0] ^ state[1] ^ state[2] ^ state[3] ^ state[4];
  }
  return hash;
}
