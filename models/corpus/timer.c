// Times tasks of the corpus against each other. Each runs in a process of its own, so that all have
// their data at like addresses, and they take short turns in shuffled order, so that a change in
// the machine's speed falls on all alike.
//
// Usage: timer ROUNDS WARM_UP TURN [CYCLE_EVENT], with both times in microseconds.
// Reads groups: a count, and so many pairs of program and task. For each of those it prints the
// checksum and each round's time for one call (cycles with an event, else nanoseconds), or
// "failed".
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kMostMembers = 64, kMostRounds = 64 };

typedef struct {
  pid_t process;
  FILE *requests, *replies;
  int counter, failed;
  unsigned long long checksum;
  double nanoseconds, times[kMostRounds];
} Member;

static const char* cycle_event;

static void fail(const char* why) {
  fprintf(stderr, "%s\n", why);
  exit(1);
}

// Pinned, so that it counts all the time or fails, and is never shared out.
static int open_counter(pid_t process) {
  struct perf_event_attr event = {.type = PERF_TYPE_HARDWARE,
                                  .size = sizeof event,
                                  .config = strtoull(cycle_event, NULL, 10),
                                  .pinned = 1,
                                  .exclude_kernel = 1,
                                  .exclude_hv = 1};
  const int counter = syscall(SYS_perf_event_open, &event, process, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (counter < 0) fail("cannot open the cycle counter");
  return counter;
}

static double cycles_of(const Member* member) {
  uint64_t cycles;
  if (read(member->counter, &cycles, sizeof cycles) != sizeof cycles)
    fail("lost the cycle counter");
  return cycles;
}

static Member start(const char* program, const char* task) {
  int in[2], out[2];
  if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0) fail("cannot make a pipe");
  const pid_t process = fork();
  if (process < 0) fail("cannot start a program");
  if (process == 0) {
    dup2(in[0], STDIN_FILENO);
    dup2(out[1], STDOUT_FILENO);
    execl(program, "task", task, (char*)NULL);
    _exit(127);
  }
  close(in[0]);
  close(out[1]);
  return (Member){process, fdopen(in[1], "w"), fdopen(out[0], "r"),
                  cycle_event ? open_counter(process) : -1};
}

static double time_calls(Member* member, int calls) {
  if (member->failed) return 0;
  const double before = cycle_event ? cycles_of(member) : 0;
  fprintf(member->requests, "%d\n", calls);
  fflush(member->requests);
  member->failed =
      fscanf(member->replies, "%lf %llu", &member->nanoseconds, &member->checksum) != 2;
  if (member->failed) return 0;
  return (cycle_event ? cycles_of(member) - before : member->nanoseconds) / calls;
}

// All get the same calls, so their checksums must agree.
static void time_group(Member* group, int size, int rounds, double warm_up, double turn) {
  double one_call = 1e12;
  for (int repeat = 0; repeat < 3; repeat++) {
    for (int i = 0; i < size; i++) time_calls(group + i, 1);
    if (group->nanoseconds < one_call) one_call = group->nanoseconds + 1;
  }
  for (int round = 0; round < rounds; round++) {
    int order[kMostMembers] = {0};
    for (int i = 0; i < size; i++) {
      const int other = random() % (i + 1);
      order[i] = order[other];
      order[other] = i;
    }
    for (int i = 0; i < size; i++) {
      Member* member = group + order[i];
      time_calls(member, 1 + warm_up / one_call);
      member->times[round] = time_calls(member, 1 + turn / one_call);
    }
  }
}

static void finish(Member* member, int rounds) {
  fclose(member->requests);
  fclose(member->replies);
  if (cycle_event) close(member->counter);
  waitpid(member->process, NULL, 0);
  if (member->failed) {
    puts("failed");
    return;
  }
  printf("%llu", member->checksum);
  for (int round = 0; round < rounds; round++) printf(" %g", member->times[round]);
  puts("");
}

int main(int argc, char** argv) {
  const int rounds = argc < 4 ? 0 : atoi(argv[1]);
  if (rounds < 1 || rounds > kMostRounds) fail("usage: timer ROUNDS WARM_UP TURN [CYCLE_EVENT]");
  cycle_event = argv[4];
  signal(SIGPIPE, SIG_IGN);
  static Member group[kMostMembers];
  for (int size; scanf("%d", &size) == 1;) {
    for (int i = 0; i < size; i++) {
      char program[256], task[256];
      if (i == kMostMembers || scanf("%255s %255s", program, task) != 2) fail("bad list");
      group[i] = start(program, task);
    }
    time_group(group, size, rounds, 1e3 * atof(argv[2]), 1e3 * atof(argv[3]));
    for (int i = 0; i < size; i++) finish(group + i, rounds);
  }
}
