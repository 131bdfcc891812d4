// Inlined, the buffer would be in the frame of every call of `kernel`.
#define TWICE(work) work work
void use(int* buffer);

void leaf(int seed) {
  int buffer[LOCAL_BYTES / sizeof(int)];
  TWICE(TWICE(TWICE(TWICE(TWICE(buffer[0] = seed; use(buffer);)))))
}

void kernel(int depth) {
  if (depth == 0) leaf(depth);
  use(0);
}
