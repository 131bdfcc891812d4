// Where two keys are equal, the last store wins, and unroll-and-jam changes which is last.
#include "common.h"

enum { kBidders = 64, kBids = 200, kLots = 500 };
int winner[kLots], lot_of[kBids][kBidders];

APART void kernel(void) {
  for (int bidder = 0; bidder < kBidders; bidder++) {
    for (int bid = 0; bid < kBids; bid++) winner[lot_of[bid][bidder]] = bidder;
  }
}

int main(void) {
  lot_of[150][8] = lot_of[20][9] = 33;
  kernel();
  printf("%d\n", winner[33]);
}
