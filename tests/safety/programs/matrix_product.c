// Polly packs the operands of a product into buffers on the stack.
enum { kSize = 512 };

void kernel(long stride, double product[][stride], double left[][stride], double right[][stride]) {
  for (long row = 0; row < kSize; row++) {
    for (long k = 0; k < kSize; k++) {
      for (long at = 0; at < kSize; at++) product[row][at] += left[row][k] * right[k][at];
    }
  }
}
