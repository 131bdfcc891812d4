#include "models/calibration/families.h"

namespace truecost {
namespace {

Theme searches() {
  // LLVM vectorizes a search only in an array whose size it knows.
  constexpr std::string_view kArray = "T HELPER[1024];";
  return {.transform = "early-exit",
          .elements = Elements::kIntegers,
          .families = {{{"find",
                         R"(HELPER[n & 1023] = 1;
                            FENCE;
                            long i = 0;
                            for (; i < 1024; i++) if (HELPER[i] == 1) break;
                            HELPER[n & 1023] = 0;
                            o[0] = i;)",
                         kArray},
                        {"first_above",
                         R"(HELPER[n & 1023] = 100;
                            FENCE;
                            long i = 0;
                            for (T limit = a[0] & 63; i < 1024; i++) if (HELPER[i] > limit) break;
                            HELPER[n & 1023] = 0;
                            o[0] = i;)",
                         kArray},
                        {"mismatch",
                         R"(HELPER[n & 511] = 1;
                            FENCE;
                            long i = 0;
                            for (; i < 512; i++) if (HELPER[i] != HELPER[i + 512]) break;
                            HELPER[n & 511] = 0;
                            o[0] = i;)",
                         kArray}}}};
}

Theme calls() {
  return {.transform = "inline",
          .elements = Elements::kWords,
          .sizes = {7, 9, 11, 13, 16, 20},
          .families = {{{"mixer", "BLOCKS o[i] = HELPER(a[i], b[i]) + HELPER(b[i], 7);",
                         R"(W HELPER(W s, W t) {
                              REPEAT(K, s = F(s, t) ^ t >> 1; t += s;)
                              return s; })"},
                        {"modes", "BLOCKS o[i] = HELPER(a[i], m[i], b + i);",
                         R"(W HELPER(W s, int mode, const T* p) {
                              if (mode) return s + 1;
                              REPEAT(K, s = F(s, *p++);)
                              return s; })"},
                        {"cursor",
                         R"(W state[2] = {b[0], b[1]};
                            BLOCKS { HELPER(state, a[i]); o[i] = state[0]; })",
                         R"(void HELPER(W* state, W v) {
                              REPEAT(K, v = F(v, v >> 3) + 1;)
                              state[0] += v; state[1] ^= state[0]; })"}}}};
}

Theme matrices() {
  constexpr std::string_view kType = "typedef T HELPER __attribute__((matrix_type(K, K)));";
  return {
      .transform = "matrix",
      .elements = Elements::kWords,
      .sizes = {4, 6, 8},
      .families = {
          {{"product", "MATRICES ((HELPER*)o)[i] = ((HELPER*)a)[i] * ((HELPER*)b)[i];", kType},
           {"square", "MATRICES ((HELPER*)o)[i] = ((HELPER*)a)[i] * ((HELPER*)a)[i + 1];", kType},
           {"transform", "MATRICES ((HELPER*)o)[i] = *(HELPER*)b * ((HELPER*)a)[i];", kType}}}};
}

}  // namespace

std::vector<Theme> control_themes() {
  return {
      searches(),
      calls(),
      matrices(),
      {.transform = "unroll",
       .elements = Elements::kWords,
       .families = {{{"hash", "W s = 1; LOOP s = (s << 1 ^ s) + F(a[i], b[i]); o[0] = s;"},
                     {"prefix", "W s = 0; LOOP o[i] = s += F(a[i], b[i]);"},
                     {"histogram", "LOOP o[x[i] & 255] += F(a[i], 3);"}}}},
      {.transform = "unroll",
       .sizes = {5, 9, 16, 24, 40},
       .families = {{{"taps", R"(for (long i = 0; i < n / 4; i++) {
                                   W s = 0;
                                   for (int j = 0; j < K; j++) s += F(a[i + j], b[j]);
                                   o[i] = s; })"},
                     {"rows", R"(for (long i = 0; i < n / 8; i++)
                                   for (int j = 0; j < K; j++)
                                     o[K * i + j] = F(a[K * i + j], b[i]);)"},
                     {"window", R"(for (long i = 0; i < n / 8; i++) {
                                     W v[K];
                                     for (int j = 0; j < K; j++) v[j] = F(a[4 * i + j], j);
                                     for (int j = 0; j < K / 2; j++)
                                       o[K * i + j] = v[2 * j] - v[2 * j + 1]; })"}}}},
      {.transform = "select",
       .elements = Elements::kWords,
       .families = {{{"two_ways", R"(W s = 1;
                        LOOP { W v = a[i];
                               if (m[i]) s = F(s, v) + 3; else s = G(v, s) ^ 5;
                               o[i] = s; })"},
                     {"compact", R"(long k = 0;
                        LOOP { W v = a[i];
                               if (m[i]) { v = G(F(v, k), v); k++; }
                               o[k] = v; })"},
                     {"adjust", R"(W s = 0, t = 1;
                        LOOP { s += a[i];
                               if (m[i]) { t = F(t, s); s = G(s, 9); } }
                        o[0] = s; o[1] = t;)"}}}},
      {.transform = "loop-nest",
       .sizes = {16, 32},
       .families = {{{"by_columns", R"(for (long j = 0; j < K; j++)
                                         for (long i = 0; i < n / K; i++)
                                           o[K * i + j] = F(a[K * i + j], b[j]);)"},
                     {"outer_product", R"(for (long i = 0; i < n / K; i++)
                                            for (long j = 0; j < K + m[0]; j++)
                                              o[2 * K * i + j] = F(a[i], b[j]);)"},
                     {"split", R"(o[0] = 1;
                                  LOOP { o[i + 1] = o[i] / 2 + a[i];
                                         o[n + K + i] = F(a[i], b[i]); })"}}}},
  };
}

}  // namespace truecost
