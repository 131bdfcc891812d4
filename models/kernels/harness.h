// What the C and C++ kernels share: seeded data, and a loop that calls a kernel and prints its
// checksum. The call counts give each kernel of a program about the same time.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
// Set-up code is kept small, because a sweep compiles it again for every setting.
#define SUPPORT static __attribute__((noinline, minsize, unused))
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static uint64_t checksum;
static long most_calls;

// A number as the program's argument limits the calls of each kernel, for tests.
SUPPORT void start(int argc, char** argv) { most_calls = argc > 1 ? atol(argv[1]) : 1L << 30; }

static inline void mix(uint64_t value) {
  checksum = ((checksum << 7 | checksum >> 57) ^ value) * 0x9e3779b97f4a7c15u;
}

// The sign and payload of a NaN are unspecified, so all count as one. Every other bit counts.
static inline uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return value != value ? 1 : bits;
}

SUPPORT void mix_bytes(const void* data, size_t size) {
  for (size_t i = 0; i < size; i++) mix(((const uint8_t*)data)[i]);
}

SUPPORT void mix_floats(const float* data, size_t count) {
  for (size_t i = 0; i < count; i++) mix(bits_of(data[i]));
}

SUPPORT void mix_doubles(const double* data, size_t count) {
  for (size_t i = 0; i < count; i++) mix(bits_of(data[i]));
}

SUPPORT void report(const char* name) {
  printf("%s %016llx\n", name, (unsigned long long)checksum);
  checksum = 0;
}

// Runs a statement that may use `call`, its number. The barrier keeps a pure kernel in the loop.
#define REPEAT(calls, ...)                                           \
  for (long call = 0; call < (calls) && call < most_calls; call++) { \
    __VA_ARGS__;                                                     \
    __asm__ volatile("" ::: "memory");                               \
  }

SUPPORT uint32_t random_bits(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 32);
}

SUPPORT void fill_bytes(void* data, size_t size) {
  for (size_t i = 0; i < size; i++) ((uint8_t*)data)[i] = (uint8_t)random_bits();
}

// Every bit of the fraction is in use, so that a changed order or a fused operation shows.
SUPPORT double random_real(void) {
  const uint32_t choice = random_bits() % 16;
  if (choice < 2) return choice ? -0.0 : 0.0;
  return (int32_t)random_bits() / 1e9;
}

// NaN and the infinities come last, where a sum that must stay finite can leave them out.
enum { kSpecials = 3 };

SUPPORT double real_at(size_t i, size_t count) {
  const double specials[kSpecials] = {__builtin_nan(""), -__builtin_inf(), __builtin_inf()};
  return count - i <= kSpecials ? specials[count - i - 1] : random_real();
}

SUPPORT void fill_floats(float* data, size_t count) {
  for (size_t i = 0; i < count; i++) data[i] = (float)real_at(i, count);
}

SUPPORT void fill_doubles(double* data, size_t count) {
  for (size_t i = 0; i < count; i++) data[i] = real_at(i, count);
}
