// For 32-bit x86 and AArch64, whose C libraries are not installed.
static void run(void);

static void system_call(long number, long first, long second, long third) {
#ifdef __i386__
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(third) : "memory");
#else
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = first;
  register long x1 __asm__("x1") = second, x2 __asm__("x2") = third;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
#endif
}

#ifdef __i386__
enum { kWrite = 4, kExit = 1 };
#else
enum { kWrite = 64, kExit = 93 };
#endif

__attribute__((noinline)) static void print_bits(double value) {
  unsigned long long bits = __builtin_bit_cast(unsigned long long, value);
  char line[17];
  line[16] = '\n';
  for (int i = 15; i >= 0; i--, bits >>= 4) line[i] = "0123456789abcdef"[bits & 15];
  system_call(kWrite, 1, (long)line, sizeof line);
}

void _start(void) {
  run();
  system_call(kExit, 0, 0, 0);
}
