#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void blend(int* out, const int* in, int n);
long checksum(const int* values, int n);
void fill(int* values, int n);

#ifdef __cplusplus
}
#endif
