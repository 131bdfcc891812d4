"""--start and --ready. The server here answers through files, so that it needs no port."""

import signal

import pytest
from long_checks import only_always
from programs import BUILD, KERNEL, is_running, tune, tune_command, wait_until

SERVER = """
#include <stdio.h>
#include <time.h>
#include <unistd.h>
void kernel(int *restrict out, const int *restrict in, int n);
static int in[4096], out[4096];
__attribute__((noinline)) void warm_up(void) { for (volatile int i = 0; clock() < CLOCKS_PER_SEC / 10;) for (i = 0; i < 99999; i++); }
int main(void) {
  FILE *started = fopen("started", "a");
  fprintf(started, "%d\\n", getpid());
  fclose(started);
  warm_up();
  fclose(fopen("up", "w"));
  for (;; usleep(1000)) {
    if (unlink("request") != 0) continue;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 40; clock() < end;)
      for (int r = 0; r < 99; r++) kernel(out, in, 4096);
    fclose(fopen("reply", "w"));
  }
}
"""
LOAD = "touch request; until rm reply 2>/dev/null; do sleep 0.01; done; echo answered"


@pytest.fixture
def server(project):
    project.write("kernel.c", KERNEL)
    project.write("main.c", SERVER)
    project.write("started", "")
    yield project
    assert not any(map(is_running, (project.folder / "started").read_text().split()))


def options(start="./a", ready="rm up"):
    return ["--start", start, "--ready", ready]


@pytest.mark.parametrize("start", only_always(["setsid ./a &"], ["./a", "setsid ./a &"]))
def test_only_what_the_server_does_during_the_load_is_measured(server, start):
    result = tune(server, run=LOAD, options=options(start), trials=1, budget="1m")
    shares = {each["symbol"]: each["share"] for each in result["functions"]}
    assert shares["kernel"] > 0.7 and "warm_up" not in shares
    assert result["metric"] in ("cycles", "task-clock", "cpu-time") and result["profile"]["functions"] > 0


@pytest.mark.parametrize(
    "start, run, message",
    [
        ("echo no port >&2; exit 3", LOAD, "exited with status 3 before it was ready"),
        ("./a", "kill -SEGV $(tail -1 started); sleep 0.1", "during the load"),
        ("./a", "exit 4", "status 4"),
        ("./a", "true", "give it more work"),
    ],
)
def test_a_failure_is_put_down_to_its_cause(server, start, run, message):
    done = server.run(tune_command(BUILD, run, options(start)), check=False)
    assert done.returncode == 1 and message in done.stderr


def test_ctrl_c_stops_a_server_that_never_gets_ready(server):
    with server.start(tune_command(BUILD, LOAD, options(ready="false"))) as job:
        wait_until((server.folder / "up").exists)
        job.send_signal(signal.SIGINT)
        job.communicate()
    assert job.returncode == 130
