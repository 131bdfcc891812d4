// Seeded inputs and a checksum for the suite's drivers, for C and C++.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t random_state = 1;
static uint64_t checksum;
// No tuning or profile sees it.
static int second_input;

__attribute__((constructor)) static void choose_input(void) {
  second_input = getenv("SUITE_SECOND_INPUT") != NULL;
  if (second_input) random_state = 2;
}

static inline uint32_t next_random(void) {
  random_state = random_state * 1664525U + 1013904223U;
  return random_state >> 8;
}

static inline float random_unit(void) { return (float)next_random() / (1 << 24); }

// A word at a time, so that it takes little of a run's time.
static inline void add_to_checksum(const void* data, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    if (size - at >= 8) {
      memcpy(&word, (const char*)data + at, 8);
    } else {
      memcpy(&word, (const char*)data + at, size - at);
    }
    checksum = checksum * 31 + word;
  }
}

static inline int print_checksum(void) {
  return printf("%016llx\n", (unsigned long long)checksum) < 0;
}

// Gradients, edges and grain.
static inline unsigned char* photograph(int width, int height, int channels) {
  unsigned char* pixels = (unsigned char*)malloc((size_t)width * height * channels);
  unsigned char* next = pixels;
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      const int level = second_input ? (x * y / 999) % 3 * 20 + (int)(next_random() >> 19)
                                     : (x / 97 + y / 61) % 2 * 40 + (int)(next_random() >> 21);
      for (int c = 0; c < channels; c++) *next++ = (unsigned char)(level + x / (6 + c) + c * y / 9);
    }
  }
  return pixels;
}

static inline unsigned char* read_whole(const char* path, int* size) {
  enum { kMost = 4 << 20 };
  FILE* file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(1);
  }
  unsigned char* bytes = (unsigned char*)malloc(kMost);
  *size = (int)fread(bytes, 1, kMost, file);
  fclose(file);
  return bytes;
}
