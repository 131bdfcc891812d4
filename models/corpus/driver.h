// What the corpus's programs share, for C and C++: seeded inputs, a checksum, and main.
// With no argument, a program runs each of its tasks. With one, it takes requests from timer.c.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// A piece of work whose time is told apart from the others'.
#define TASK __attribute__((noinline)) static void
#define REPEAT(count, task) add_task(#task, count, task)

static uint64_t checksum;

// So that the compiler knows no more of a length than it would in real use.
static inline int opaque(int value) {
  volatile int hidden = value;
  return hidden;
}

static inline uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 32);
}

static inline double random_unit(void) { return (next_random() >> 8) / 16777216.0; }

static inline void keep(uint64_t value) { checksum = checksum * 31 + value; }

static inline void keep_real(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  keep(bits);
}

// Like a word of prose, it is mostly short and often repeats. Returns its length, which is
// below 16.
static inline int random_word(char* out) {
  uint32_t choice = next_random() % (1u << next_random() % 14) * 2654435761u + 977;
  const int length = 2 + (choice >> 28) % 5 + (choice >> 24) % 4 * (choice >> 27 & 1);
  for (int i = 0; i < length; i++, choice = choice * 69069 + 1)
    out[i] = "etaoinshrdlucmfw"[choice >> 28];
  out[length] = 0;
  return length;
}

static inline char* random_json(int records) {
  char* text = (char*)malloc(200 * records + 3);
  char* end = text + sprintf(text, "[");
  for (int i = 0; i < records; i++) {
    char name[16], tag[16];
    random_word(name);
    random_word(tag);
    const int id = next_random() >> 12;
    const double score = random_unit() * 1000;
    end +=
        sprintf(end, "%s\n  {\"id\": %d, \"name\": \"%s\", \"score\": %.3f, \"tags\": [\"%s\"%s]}",
                i > 0 ? "," : "", id, name, score, tag, id % 3 ? "" : ", true, \"a\\tb\", null");
  }
  sprintf(end, "]");
  return text;
}

enum { kMostTasks = 2048 };
static struct {
  const char* name;
  int count;
  void (*run)(void);
} tasks[kMostTasks];
static int task_count;

static void add_task(const char* name, int count, void (*run)(void)) {
  tasks[task_count].name = name;
  tasks[task_count].count = count;
  tasks[task_count++].run = run;
}

// Makes the inputs, and names the tasks.
static void work(void);

// In integers, since arithmetic that a compiler may fuse would hold rules back in the whole file.
static long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// For each number that it reads, runs the task so often, and prints the time and the checksum.
static int serve(void (*run)(void)) {
  for (int calls; scanf("%d", &calls) == 1;) {
    const long long start = nanoseconds();
    while (calls-- > 0) run();
    printf("%lld %llu\n", nanoseconds() - start, (unsigned long long)checksum);
    fflush(stdout);
  }
  return 0;
}

int main(int argc, char** argv) {
  work();
  for (int i = 0; i < task_count; i++) {
    if (argc > 1 && strcmp(argv[1], tasks[i].name) == 0) return serve(tasks[i].run);
    // A task may need what an earlier one has made.
    for (int left = argc > 1 ? tasks[i].count > 0 : tasks[i].count; left > 0; left--)
      tasks[i].run();
  }
  printf("%016llx\n", (unsigned long long)checksum);
  return argc > 1;
}
