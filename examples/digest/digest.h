#pragma once

#include <stdint.h>

// A hash of the numbers below `count`.
uint64_t digest(uint64_t count);
