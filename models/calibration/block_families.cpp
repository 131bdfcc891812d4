#include "models/calibration/families.h"

namespace truecost {

std::vector<Theme> block_themes() {
  constexpr std::string_view kTransform = "slp";
  return {
      {.transform = kTransform,
       .sizes = {2, 4, 8, 4, 3},
       .families = {{{"lanes", "BLOCKS EACH(j, K) o[K * i + j] = F(a[K * i + j], b[K * i + j]);"},
                     {"alternating", R"(BLOCKS EACH(j, K) {
                                          W v = F(a[K * i + j], b[i]);
                                          o[K * i + j] = j & 1 ? v + b[i + j] : v - b[i + j]; })"},
                     {"swizzled", R"(BLOCKS EACH(j, K)
                                       o[K * i + j] = F(a[K * i + (j ^ 1)], b[K * i + j / 2]);)"}}}},
      {.transform = kTransform,
       .sizes = {2, 4, 8},
       .families = {{{"collected",
                      "BLOCKS EACH(j, K) o[K * i + j] = F(a[x[i + j]], b[i + 9 * j]);"},
                     {"transposed", "BLOCKS EACH(j, K) o[K * i + j] = F(a[i + 24 * j], j + 2);"},
                     {"unlike", R"(BLOCKS EACH(j, K) {
                                     W v = j % 3 ? F(a[i + 5 * j], b[i]) : a[x[i] + j];
                                     o[K * i + j] = G(v, j & 2 ? b[i] : 7); })"}}}},
      {.transform = kTransform,
       .sizes = {4, 8, 6, 8},
       .families = {{{"butterfly", R"(BLOCKS {
                        W s[K], d[K];
                        EACH(j, K / 2) { s[j] = (W)a[K * i + j] + a[K * i + K - 1 - j];
                                         d[j] = (W)a[K * i + j] - a[K * i + K - 1 - j]; }
                        W both = F(s[0], d[K / 2 - 1]);
                        EACH(j, K / 2) {
                          W even = s[j] * (j + 2) + s[(j + 1) % (K / 2)];
                          W odd = j ? d[j] + d[j - 1] * 3 : d[0] * 5;
                          o[K * i + 2 * j] = j & 1 ? even - both : even;
                          o[K * i + 2 * j + 1] = j & 1 ? odd + both : odd - s[j]; } })"},
                     {"lifting", R"(BLOCKS {
                        W v[K];
                        EACH(j, K) v[j] = a[K * i + j];
                        EACH(j, K / 2) v[2 * j + 1] -= v[2 * j] + v[(2 * j + 2) % K] * 3;
                        EACH(j, K / 2) v[2 * j] += j ? v[2 * j - 1] + v[2 * j + 1] : F(v[1], 2);
                        EACH(j, K) o[K * i + j] = v[2 * j % K + 2 * j / K] * (j + 3); })"},
                     {"cross", R"(BLOCKS {
                        W v[K], w[K];
                        EACH(j, K) v[j] = a[K * i + j];
                        EACH(j, K) w[j] = v[(j + 1) % K] * b[i + j % 3] - v[(j + 3) % K] * (j + 2);
                        W shared = F(w[0], w[K - 1]);
                        EACH(j, K) o[K * i + j] = j % 3 ? w[j] + w[K - 1 - j] : w[j] - shared; })"}}}},
      {.transform = kTransform,
       .sizes = {2, 4, 2, 4, 8},
       .families = {{{"carried", R"(W s[K];
                        EACH(j, K) s[j] = b[j];
                        BLOCKS { W first = s[0];
                                 EACH(j, K) s[j] = (j + 1 < K ? s[j + 1] : first) / 2 + F(a[K * i + j], 3); }
                        EACH(j, K) o[j] = s[j];)"},
                     {"overlapping", R"(EACH(j, K + 1) o[j] = 1;
                        BLOCKS { W v[K];
                                 EACH(j, K) v[j] = (W)o[i + j] / 2 + F(a[i + j], b[i]);
                                 EACH(j, K) o[i + j + 1] = v[j];
                                 FENCE; })"},
                     {"state_record", R"(EACH(j, K) o[j] = 1;
                        BLOCKS { o[m[i]] = a[i];
                                 FENCE;
                                 EACH(j, K) o[j] = (W)o[j] / 2 + F(a[i + j], b[i + j]);
                                 FENCE; })"}}}},
      {.transform = kTransform,
       .elements = Elements::kIntegers,
       .sizes = {4, 8, 16},
       .families = {{{"block_sum", R"(BLOCKS { W s = 0;
                                               EACH(j, K) s += F(a[K * i + j], b[j]);
                                               o[i] = s; })"},
                     {"packed_bits", R"(BLOCKS { W s = 0;
                                                 EACH(j, K) s |= F(a[i + 3 * j], b[i + j]) << j % 8;
                                                 o[i] = s; })"},
                     {"block_peak", R"(W s = 0;
                        BLOCKS { EACH(j, K) { W v = F(a[K * i + j], b[i + j / 2]);
                                              if (v > s) s = v; }
                                 o[i] = s;
                                 s /= 2; })"}}}},
      {.transform = kTransform,
       .sizes = {2, 4, 3, 4},
       .families = {{{"interpolation", R"(BLOCKS {
                        W v[K], t = b[i];
                        EACH(j, K) v[j] = F(a[x[i] + j], a[i + 7 * j]);
                        W s = v[0];
                        EACH(j, K - 1) s = s + (v[j + 1] - s) * t / 256;
                        o[i] = s; })"},
                     {"distances", R"(BLOCKS {
                        W d[K], s = 0;
                        EACH(j, K) d[j] = (W)a[K * i + j] - b[x[i + j]];
                        EACH(j, K) s += d[j] * d[j];
                        EACH(j, K) o[i + 40 * j] = F(d[j], 3) + s; })"},
                     {"determinant", R"(BLOCKS {
                        W s = 0;
                        EACH(j, K) s = (W)a[K * i + j] * b[i + (j + 1) % K] -
                                       F(a[x[i] + 2 * j], b[i + j]) - s;
                        o[i] = s; })"}}}},
      {.transform = kTransform,
       .elements = Elements::kReals,
       .sizes = {4, 8, 8, 4, 8},
       .families = {{{"biased", R"(BLOCKS EACH(j, K) {
                        W v = F(a[K * i + j], b[j]) * m[K * i + j];
                        o[x[i + j]] = v + (v > 0 ? (W)5 : (W)3); })"},
                     {"scored", R"(BLOCKS {
                        W s = 0, hit = b[i];
                        EACH(j, K) { W v = F(a[K * i + j], b[K * i + j]) * m[K * i + j];
                                     s = s / 2 + (v != 0 ? hit : -1); }
                        o[i] = s; })"},
                     {"smoothed", R"(W s = 0;
                        BLOCKS EACH(j, K) {
                          W v = F(a[K * i + j], 2) * m[K * i + j];
                          o[i + 40 * j] = s = (v != 0 ? (W)0.5 : (W)0.25) * s + v; })"}}}},
  };
}

}  // namespace truecost
