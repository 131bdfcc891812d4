#include "models/calibration/families.h"

namespace truecost {

std::vector<Theme> loop_themes() {
  constexpr std::string_view kTransform = "loop-vectorize";
  return {
      {.transform = kTransform,
       .families = {{{"map", "LOOP o[i] = F(a[i], b[i]);"},
                     {"stencil", "LOOP o[i] = F(a[i], a[i + 1]) + G(a[i + 2], b[i]);"},
                     {"two_outputs", "LOOP { o[i] = F(a[i], b[i]); o[n + i] = G(b[i], a[i]); }"}}}},
      {.transform = kTransform,
       .families = {{{"previous", R"(W last = b[0];
                                     LOOP { o[i] = F(a[i], last); last = a[i]; })"},
                     {"backwards", "LOOP o[i] = F(a[n - i], b[i]);"},
                     {"counted", "LOOP o[n - i] = F(a[i], (W)(int)(i & 127));"}}}},
      {.transform = kTransform,
       .elements = Elements::kIntegers,
       .families = {{{"sum", "W s = 0; LOOP s += F(a[i], b[i]); o[0] = s;"},
                     {"extremes", R"(W high = 0, bits = 0;
                                     LOOP { W v = F(a[i], b[i]); bits ^= v; if (v > high) high = v; }
                                     o[0] = high; o[1] = bits;)"},
                     {"count", R"(W s = 0, hits = 0;
                                  LOOP { s += (W)a[i] * (W)b[i]; hits += F(a[i], b[i]) > 99; }
                                  o[0] = s; o[1] = hits;)"}}}},
      {.transform = kTransform,
       .families = {{{"guarded_store", "LOOP if (m[i]) o[i] = F(a[i], b[i]);"},
                     {"either_store", R"(LOOP if (m[i]) o[i] = F(a[i], b[0]);
                                              else o[n + i] = a[i];)"},
                     {"extra_store", R"(LOOP { W v = F(a[i], b[i]);
                                               o[i] = v;
                                               if (m[i]) o[n + i] = G(v, 3); })"}}}},
      {.transform = kTransform,
       .families = {{{"guarded_load", "LOOP o[i] = m[i] ? F(a[i], b[i]) : 1;"},
                     {"either_load", "LOOP o[i] = m[i] ? F(a[i], 3) : G(b[i], 5);"},
                     {"correction", R"(LOOP { W v = a[i];
                                              if (m[i]) v = F(v, b[i]);
                                              o[i] = v; })"}}}},
      {.transform = kTransform,
       .families = {{{"indexed", "LOOP o[i] = F(a[x[i]], b[i]);"},
                     {"table", "LOOP o[i] = G(F(a[i], b[i]), b[x[i] & 255]);"},
                     {"two_indexed", "LOOP o[i] = F(a[x[i]], b[x[i + 1]]) + a[i];"}}}},
      {.transform = kTransform,
       .sizes = {2, 3, 4, 5, 8},
       .families = {{{"scattered", "LOOP o[K & 1 ? x[i] : K * i] = F(a[i], b[i]);"},
                     {"spread", "LOOP o[K & 2 ? x[i] : K * i + 1] = F(a[i], a[i + 1]);"},
                     {"column", "LOOP o[K < 4 ? x[i] : K * i] = F(a[i], b[K * i]);"}}}},
      {.transform = kTransform,
       .sizes = {2, 3, 4, 2, 3, 4, 6},
       .families = {{{"channels", R"(LOOP { W s = 0;
                                            EACH(j, K) s += F(a[K * i + j], j + 2);
                                            o[i] = s; })"},
                     {"planes", "LOOP EACH(j, K) o[40 * j + j * n + i] = F(a[K * i + j], b[i]);"},
                     {"fields", "LOOP o[i] = F(a[K * i], a[K * i + 1]) + b[K * i + K - 1];"}}}},
      {.transform = kTransform,
       .sizes = {2, 3, 4},
       .families = {{{"zip", "LOOP EACH(j, K) o[K * i + j] = j & 1 ? F(a[i], j) : G(b[i], j + 2);"},
                     {"rotate_fields", R"(LOOP EACH(j, K)
                                            o[K * i + j] = F(a[K * i + (j + 1) % K], b[i]);)"},
                     {"records", R"(LOOP { W v = F(a[K * i], a[K * i + 1]);
                                           EACH(j, K) o[K * i + j] = j ? v + b[K * i + j] : v; })"}}}},
  };
}

}  // namespace truecost
