"""A patch that changes no setting has the code of the compile that it was paused from."""

import json
import os
import signal
import socket
import subprocess

import pytest
from plans import CLANG, plugin_flags

# Once `main` is left out, nothing from outside reaches the others.
DEEP = """
static int step = 1;
__attribute__((noinline)) static void bump(int *count) { *count += step++; }
__attribute__((noinline)) static int hot(const char *text) {
  int count = 0;
  for (; *text; text++)
    if (*text == ' ') bump(&count); else count *= 3;
  return count;
}
__attribute__((noinline)) static int outer(char **words) { return hot(words[0]) + hot(words[1]); }
int main(int, char **words) { return outer(words) + step; }
"""
# Only inlining makes the call direct, as with Rust's `main`.
CALLED_BACK = """
__attribute__((noinline)) static int hot(const char *text) { return *text ? 3 * hot(text + 1) ^ *text : 1; }
static int other(const char *text) { return *text; }
static int call(int (*function)(const char *), const char *text) { return function(text); }
int main(int, char **words) { return call(hot, words[0]) + call(other, words[1]); }
"""


@pytest.mark.parametrize("source", [DEEP, CALLED_BACK], ids=["deep", "called back"])
def test_inlining_again_gives_the_same_code(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.c").write_text(source)
    task = tmp_path / "task"
    task.mkdir()
    (task / "plan").write_text(json.dumps({"format_version": 1, "overrides": [], "watch": ["hot"]}))
    flags = [*plugin_flags(CLANG, tmp_path, [], watch=["hot"]), "-mllvm", f"-truecost-pause={tmp_path}"]
    compiler = subprocess.Popen([CLANG, "-O3", "-std=c23", "-c", "a.c", *flags], start_new_session=True)
    try:
        assert compiler.wait() == 0
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
            connection.connect("before-inlining")
            connection.send(bytes(task))
            connection.recv(1)
    finally:
        os.killpg(compiler.pid, signal.SIGKILL)
    assert (task / "done").exists() and not (task / "0").exists()
