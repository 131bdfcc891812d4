// A bytecode loop around one switch; every handler jumps back to a single shared dispatch.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -tail-dup-pred-size=1000 -mllvm -tail-dup-succ-size=1000
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 60000 };
enum { OPS = 20, LENGTH = 300 };
static uint8_t program[2 * LENGTH + 2];

__attribute__((noinline)) uint64_t kernel(const uint8_t* pc, uint64_t a) {
  uint64_t b = 1, c = 2, slot[16] = {0};
  for (;;) {
    unsigned op = pc[0], arg = pc[1];
    pc += 2;
    switch (op) {
      case 0:
        a += b;
        break;
      case 1:
        a ^= a >> 7;
        break;
      case 2:
        b += arg;
        break;
      case 3:
        a -= c;
        break;
      case 4:
        c ^= a;
        break;
      case 5:
        a = a * 5 + arg;
        break;
      case 6:
        b = b << 3 | b >> 61;
        break;
      case 7:
        slot[arg & 15] = a;
        break;
      case 8:
        a += slot[arg & 15];
        break;
      case 9:
        c += b >> 3;
        break;
      case 10:
        b ^= c;
        break;
      case 11:
        a = ~a;
        break;
      case 12:
        c -= arg;
        break;
      case 13:
        slot[arg & 15] += b;
        break;
      case 14:
        b -= slot[arg & 15];
        break;
      case 15:
        a ^= arg;
        break;
      case 16:
        c = c * 3 + 1;
        break;
      case 17:
        b += a & 255;
        break;
      case 18:
        a += c >> 5;
        break;
      case 19:
        c ^= slot[arg & 15];
        break;
      case OPS:
        return a ^ b ^ c;
      default:
        __builtin_unreachable();
    }
  }
}

int main(void) {
  for (int i = 0; i < LENGTH; i++) {
    program[2 * i] = (uint8_t)((lcg() >> 8) % OPS);
    program[2 * i + 1] = (uint8_t)(lcg() >> 16);
  }
  program[2 * LENGTH] = OPS;
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum = sum * 31 + kernel(program, (uint64_t)r);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
