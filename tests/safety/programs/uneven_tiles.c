// LLVM's loop over tiles of 4 steps past an inner size of 6.
#include "common.h"

typedef unsigned Left __attribute__((matrix_type(4, 6)));
typedef unsigned Right __attribute__((matrix_type(6, 4)));
typedef unsigned Product __attribute__((matrix_type(4, 4)));

APART void kernel(Product* restrict product, Left* left, Right* right) {
  *product = *left * *right;
}

int main(int count, char** arguments) {
  static Left left;
  static Right right;
  left += 3u * count;
  right += 5u;
  Product product;
  kernel(&product, &left, &right);
  printf("%u\n", product[3][3]);
}
