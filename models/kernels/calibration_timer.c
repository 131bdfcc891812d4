// Times functions of shared libraries against each other, in shuffled rounds of a few microseconds,
// so that a change in the machine's speed falls on all alike.
//
// Usage: timer ROUNDS FIRST_DATA_SET DATA_SETS [CYCLE_EVENT]
// Reads groups: a pool, a count, and so many pairs of library and symbol, the reference first.
// For each function and data set, prints the medians of its time over the reference's and of its
// time for one element (cycles with an event, else nanoseconds), and a hash of its output.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef void Kernel(void* out, const void* a, const void* b, const uint8_t* mask,
                    const int32_t* index, long n);

enum { kLongest = 32768, kElements = 8 * kLongest + 8192, kPools = 3, kMostFunctions = 1 << 14 };

typedef struct {
  int calls, shortest, spread, mask_percent, index_range, misalignment;
  uint8_t* masks;
  int32_t* indices;
} DataSet;

static DataSet data_sets[] = {{48, 3, 48, 50, 512, 0},
                              {12, 50, 250, 50, 512, 0},
                              {3, 1024, 1, 97, 512, 0},
                              {3, 1024, 1, 50, 512, 16},
                              {1, kLongest, 1, 3, kLongest, 16}};

typedef struct {
  Kernel* call;
  int pool, group_size;
  double* times;  // by data set, then round
} Function;

static Function functions[kMostFunctions];
static char *inputs[kPools][2], *output;
static int cycle_counter = -1;

static void fail(const char* why) {
  fprintf(stderr, "%s\n", why);
  exit(1);
}

static uint64_t next_random(void) {
  static uint64_t state = 0x9e3779b97f4a7c15;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Each array starts elsewhere in its page, or loads would wait for unrelated stores.
static void* allocate(size_t bytes) {
  static size_t stagger;
  char* memory = aligned_alloc(4096, bytes / 4096 * 4096 + 8192);
  if (!memory) fail("out of memory");
  return memory + (stagger += 1344) % 4096;
}

static void make_data(void) {
  for (int side = 0; side < 2; side++) {
    uint64_t* words = (uint64_t*)(inputs[0][side] = allocate(8 * kElements));
    float* floats = (float*)(inputs[1][side] = allocate(8 * kElements));
    double* doubles = (double*)(inputs[2][side] = allocate(8 * kElements));
    for (int i = 0; i < kElements; i++) {
      words[i] = next_random();
      floats[i] = doubles[i] = 0.5 + words[i] % 1500 / 1000.0;
    }
  }
  for (DataSet* set = data_sets; set < data_sets + sizeof data_sets / sizeof *set; set++) {
    set->masks = allocate(kElements);
    set->indices = allocate(4 * kElements);
    for (int i = 0; i < kElements; i++) {
      set->masks[i] = (int)(next_random() % 100) < set->mask_percent;
      set->indices[i] = next_random() % set->index_range;
    }
  }
}

static double now(void) {
  if (cycle_counter >= 0) {
    uint64_t cycles;
    if (read(cycle_counter, &cycles, sizeof cycles) != sizeof cycles)
      fail("lost the cycle counter");
    return cycles;
  }
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec % 100000 * 1e9 + time.tv_nsec;
}

// Masks and lengths differ by `turn`, so that no branch predictor learns them. Returns the
// elements.
static long run(const Function* function, const DataSet* set, unsigned turn) {
  const uint8_t* masks = set->masks + turn * 4099 % (6 * kLongest);
  const int shift = set->misalignment;
  long elements = 0;
  for (unsigned call = 0; call < (unsigned)set->calls; call++) {
    const long n = set->shortest + ((turn * 64 + call) * 2654435761u >> 12) % set->spread;
    function->call(output + shift, inputs[function->pool][0] + shift,
                   inputs[function->pool][1] + shift, masks + elements, set->indices, n);
    elements += n;
  }
  return elements;
}

static uint64_t hash_of_output(const Function* function, const DataSet* set) {
  const size_t words = 8 * (set->shortest + set->spread) + 4096;
  memset(output, 0, 8 * words);
  run(function, set, 0);
  uint64_t hash = 0;
  for (size_t i = 0; i < words; i++) hash += (((uint64_t*)output)[i] ^ i) * (2 * i + 1);
  return hash;
}

static int by_value(const void* one, const void* other) {
  return (*(double*)one > *(double*)other) - (*(double*)one < *(double*)other);
}

static double median(const double* values, const double* divisors, int count) {
  double sorted[count];
  for (int i = 0; i < count; i++) sorted[i] = divisors ? values[i] / divisors[i] : values[i];
  qsort(sorted, count, sizeof *sorted, by_value);
  return sorted[count / 2];
}

static int read_functions(int times_each) {
  int count = 0;
  for (int pool, size; scanf("%d %d", &pool, &size) == 2;) {
    for (int member = 0; member < size; member++) {
      char library[256], symbol[256];
      if (count == kMostFunctions || scanf("%255s %255s", library, symbol) != 2) fail("bad list");
      void* loaded = dlopen(library, RTLD_NOW);
      Kernel* call = loaded ? (Kernel*)dlsym(loaded, symbol) : NULL;
      if (!call) fail(dlerror());
      functions[count++] = (Function){call, pool, size, calloc(times_each, sizeof(double))};
    }
  }
  return count;
}

static void time_group(Function* group, const DataSet* set, int round, int slot) {
  const int size = group->group_size;
  int order[size];
  for (int i = 0; i < size; i++) {
    const int other = next_random() % (i + 1);
    order[i] = order[other];
    order[other] = i;
  }
  // Another kernel's output could hold numbers that are slow to compute with.
  memset(output, 0, 8 * 4096);
  run(group + order[size - 1], set, 0);
  for (int i = 0; i < size; i++) {
    Function* function = group + order[i];
    run(function, set, 2 * round + 1);
    const double start = now();
    const long elements = run(function, set, 2 * round + 2);
    function->times[slot] = (now() - start) / elements;
  }
}

int main(int argc, char** argv) {
  if (argc < 4) fail("usage: timer ROUNDS FIRST_DATA_SET DATA_SETS [CYCLE_EVENT]");
  const int rounds = atoi(argv[1]), sets = atoi(argv[3]);
  const DataSet* first_set = data_sets + atoi(argv[2]);
  if (argc > 4) {
    // Pinned, so that it counts all the time or fails, and is never shared out.
    struct perf_event_attr event = {.type = PERF_TYPE_HARDWARE,
                                    .size = sizeof event,
                                    .config = strtoull(argv[4], NULL, 10),
                                    .pinned = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    cycle_counter = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    if (cycle_counter < 0) fail("cannot open the cycle counter");
  }
  make_data();
  Function* const end = functions + read_functions(rounds * sets);
  for (int round = 0; round < rounds; round++) {
    // Some CPUs take a store for a change to code whose physical address is alike, and run it ten
    // times slower. With other pages in each round, the median leaves that out.
    output = memset(allocate(8 * kElements), 0, 8 * kElements);
    for (Function* group = functions; group < end; group += group->group_size) {
      for (int set = 0; set < sets; set++) {
        time_group(group, first_set + set, round, set * rounds + round);
      }
    }
  }
  for (Function* group = functions; group < end; group += group->group_size) {
    for (Function* function = group; function < group + group->group_size; function++) {
      for (int set = 0; set < sets; set++) {
        const double* times = function->times + set * rounds;
        printf("%g %g %llu\n", median(times, group->times + set * rounds, rounds),
               median(times, NULL, rounds),
               (unsigned long long)hash_of_output(function, first_set + set));
      }
    }
  }
}
