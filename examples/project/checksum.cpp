#include <numeric>

#include "blend.h"

long checksum(const int* values, int n) { return std::accumulate(values, values + n, 0L); }
