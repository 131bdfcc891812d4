// The start of every driver: inputs, digests and output, with or without a C library.
#ifdef WATCHES_SECRETS
#include <valgrind/memcheck.h>
#endif

typedef unsigned long long Bits;
typedef __SIZE_TYPE__ Size;
enum Kind { kInteger, kKey, kReal, kFiniteReal };

int main(void);

#if __STDC_HOSTED__
long write(int file, const void* text, Size size);
#else
static long system_call(long number, long first, long second, long third) {
#if defined(__x86_64__)
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__i386__)
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(third) : "memory");
  return number;
#else
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
  register long x1 __asm__("x1") = second, x2 __asm__("x2") = third;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
#endif
}

#if defined(__x86_64__)
enum { kWrite = 1, kExit = 60 };
#elif defined(__i386__)
enum { kWrite = 4, kExit = 1 };
#else
enum { kWrite = 64, kExit = 93 };
#endif

static long write(int file, const void* text, Size size) {
  return system_call(kWrite, file, (long)text, size);
}

#ifndef __aarch64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  system_call(kExit, main(), 0, 0);
}

// LLVM turns loops into calls of these.
void* memset(void* to, int byte, Size size) {
  while (size--) ((char*)to)[size] = byte;
  return to;
}

void* memmove(void* to, const void* from, Size size) {
  for (Size done = 0; done < size; done++) {
    const Size at = to < from ? done : size - 1 - done;
    ((char*)to)[at] = ((const char*)from)[at];
  }
  return to;
}

void* memcpy(void* to, const void* from, Size size) { return memmove(to, from, size); }
#endif

static Bits state, digest;

// Rounds differ in their data: a wrong order often shows only with ties, or only without.
static void fill(void* data, int count, int size, enum Kind kind, int limit, int round) {
  static const double special[] = {
      0.0, -0.0, 0.0, -0.0, 1, -1, 1e-310, 1e-40f, __builtin_inf(), __builtin_nan("")};
  for (int i = 0; i < count; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    const unsigned draw = state >> 40;
    if (kind >= kReal) {
      double value = (long long)state * 0x1p-62;
      if (round == 1) value = special[draw % 6];
      if (round == 2 && draw % 16 == 0) value = special[draw / 16 % (kind == kReal ? 10 : 6)];
      if (size == 4) ((float*)data)[i] = value;
      if (size == 8) ((double*)data)[i] = value;
#ifndef __aarch64__
      if (size > 8) ((long double*)data)[i] = value;
#endif
      continue;
    }
    Bits value = state ^ state >> 32;
    if (round == 1) value = draw % 4;
    if (round == 2) value = draw % 64 != 0;
    if (kind == kKey) value = draw % (round == 1 && limit > 3 ? 3 : limit);
    if (size == 1) ((char*)data)[i] = value;
    if (size == 2) ((short*)data)[i] = value;
    if (size == 4) ((int*)data)[i] = value;
    if (size == 8) ((Bits*)data)[i] = value;
  }
}

// All NaNs count as one, since LLVM does not specify their sign and payload.
static void absorb(const void* data, int count, int size, enum Kind kind) {
  for (const char* at = data; count-- > 0; at += size) {
    Bits value = size == 1 ? *at : size == 2 ? *(short*)at : size == 4 ? *(int*)at : *(Bits*)at;
    if (kind >= kReal) {
      if (size == 4 && __builtin_isnan(*(float*)at)) value = 1;
      if (size == 8 && __builtin_isnan(*(double*)at)) value = 1;
#ifndef __aarch64__
      if (size > 8)
        value = __builtin_isnan(*(long double*)at) ? 1 : value * 65599 + ((short*)at)[4];
#endif
    }
    digest = (digest ^ value) * 0x9e3779b97f4a7c15;
    digest ^= digest >> 29;
  }
}

static void print(const char* text) {
  Size size = 0;
  while (text[size]) size++;
  write(1, text, size);
}

static void report(const char* label) {
  char text[19];
  text[0] = ' ', text[17] = '\n', text[18] = 0;
  for (int i = 16; i > 0; i--, digest >>= 4) text[i] = "0123456789abcdef"[digest & 15];
  print(label);
  print(text);
}
