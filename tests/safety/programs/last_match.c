// llvm-project 202089: the last match depends on the order of the search.
#include "common.h"

enum { kDays = 300, kRooms = 200 };
int guests[kDays][kRooms];

APART int kernel(void) {
  int found = -1;
  for (int room = 0; room < kRooms; room++) {
    for (int day = 0; day < kDays; day++) found = guests[day][room] > 2 ? room : found;
  }
  return found;
}

int main(void) {
  guests[10][150] = guests[250][20] = 4;
  printf("%d\n", kernel());
}
