"""truecost-cc in ordinary builds."""

import os
import re
import shutil
import subprocess

import pytest
from wrapper_support import DEAR_VECTORS, MAIN, SOURCE, compiled, is_tuned
from tools import require

BARE = "clang-22 -O2 a.c"
WRAPPED = f"truecost-cc {BARE}"


def test_before_any_tuning_it_is_the_bare_compiler_and_starts_no_daemon(project):
    project.write("a.c", SOURCE)
    assert compiled(project, WRAPPED) == compiled(project, BARE)
    assert not (project.home / "truecostd.log").exists()


def test_with_an_empty_plan_it_becomes_the_compiler(project, daemon):
    project.write("cc", '#!/bin/sh\necho "clang version 22.1.0 $$ $*"').chmod(0o755)
    done = project.run("echo $$; exec truecost-cc ./cc -O2 -c a.c")
    pid, banner = done.stdout.splitlines()
    assert banner.endswith(f" {pid} -O2 -c a.c")
    assert len(daemon.requests) == 1


def test_a_plan_changes_the_code(project, daemon):
    daemon.serve(DEAR_VECTORS)
    project.env["TRUECOST_TARGET"] = "elsewhere"
    ir = "-O2 -S -emit-llvm -g -Wall -Werror a.c -o -"
    assert "x i32>" in project.run(f"clang-22 {ir}").stdout
    tuned = project.run(f"truecost-cc clang-22 {ir}").stdout
    assert "@scale" in tuned and "x i32>" not in tuned
    (request,) = daemon.requests
    assert request.target == "elsewhere"
    assert request.compile.compiler.startswith("clang 22.")
    assert list(request.compile.codegen_flags) == ["-O2", "-emit-llvm"]
    assert [source.unit for source in request.compile.sources] == ["a.c"]
    assert not daemon.reports


def test_a_file_override_is_dropped_once_the_file_changes(project, daemon):
    compiled(project, WRAPPED)
    digest = daemon.requests[0].compile.sources[0].digest
    daemon.serve({**DEAR_VECTORS, "unit": "a.c", "fingerprint": digest})
    assert is_tuned(compiled(project, WRAPPED))
    project.write("a.c", SOURCE + "int more;")
    assert compiled(project, WRAPPED) == compiled(project, BARE)


@pytest.mark.parametrize(
    "command",
    [
        "truecost-cc ./spy -O2 -E a.c",
        "truecost-cc ./spy -O0 -c a.c",
        "truecost-cc ./spy -O2 -flto -ffat-lto-objects -c a.c",
        "truecost-cc ./spy -O2 -c b.s",
        "TRUECOST_DISABLE=1 truecost-cc ./spy -O2 -c a.c",
        "cat a.c | truecost-cc ./spy -O2 -xc /dev/stdin -c -o a.o",
    ],
)
def test_it_steps_aside_without_asking(project, daemon, spy, command):
    project.write("b.s", "nop\n")
    project.run(command)
    assert spy.commands() == [command.split("./spy ")[1]]
    assert not daemon.requests


def test_gcc_is_left_alone(project, daemon):
    assert compiled(project, "truecost-cc gcc -O2 a.c") == compiled(project, "gcc -O2 a.c")
    assert not daemon.requests


def test_a_replaced_compiler_is_asked_for_its_version_again(project, daemon):
    for version in ("22.1.0", "22.1.0", "18.1.8"):
        script = f'#!/bin/sh\n[ "$1" != --version ] || echo clang version {version} | tee -a asked'
        compiler = project.folder / "clang"
        if not compiler.exists() or compiler.read_text() != script:
            project.write("new", script).chmod(0o755)
            (project.folder / "new").replace(compiler)
        project.run("truecost-cc ./clang -O2 -c a.c")
    assert len((project.folder / "asked").read_text().splitlines()) == 2
    assert len(daemon.requests) == 2


def test_response_files_are_understood_and_passed_on_as_given(project, daemon, spy):
    daemon.serve(DEAR_VECTORS)
    project.write("my é.c", SOURCE)
    project.write("outer", "\ufeff-O2\r\n@inner\r\n")
    project.write("inner", '"my é.c"')
    assert is_tuned(compiled(project, "truecost-cc ./spy @outer"))
    assert spy.commands()[0].endswith(" @outer -c -o out.o")
    assert daemon.requests[0].compile.sources[0].unit == "my é.c"


@pytest.mark.parametrize("arguments", ["@cycle", "@missing", "missing.c", "a.c -o", "wrong.c"])
def test_a_mistake_gets_exactly_the_compilers_answer(project, daemon, arguments):
    daemon.serve(DEAR_VECTORS)
    project.write("cycle", "a.c @cycle")
    project.write("wrong.c", "int f(void) { return undeclared; }")
    bare = project.run(f"clang-22 -O2 -c {arguments}", check=False)
    wrapped = project.run(f"truecost-cc clang-22 -O2 -c {arguments}", check=False)
    assert bare.returncode != 0
    assert (wrapped.returncode, wrapped.stderr) == (bare.returncode, bare.stderr)
    assert not daemon.reports


@pytest.mark.parametrize(
    "command",
    [
        "truecost-cc clang-22 -O2 -Werror main.c a.c",
        "truecost-cc clang-22 -O2 -Werror main.c a.c b.s c.S",
        "truecost-cc clang-22 -O2 -Werror -save-temps main.c a.c",
        "truecost-cc clang++-22 -O2 -Werror -x c main.c - < a.c",
        "truecost-cc clang-22 -O2 -c p.h -op && truecost-cc clang-22 -O2 -include-pch p main.c a.c",
        "truecost-cc truecost-cc clang-22 -O2 main.c a.c",
        "cp a.c \"$(printf '\\351').c\" && truecost-cc clang-22 -O2 main.c \"$(printf '\\351').c\"",
    ],
)
def test_unusual_commands_are_tuned(project, daemon, command):
    daemon.serve(DEAR_VECTORS)
    project.write("main.c", MAIN)
    project.write("p.h", "enum { kOne = 1 };")
    for name in ("b.s", "c.S"):
        project.write(name, '.section .note.GNU-stack,"",%progbits\n')
    project.run(f"{command} && ./a.out")
    assert is_tuned((project.folder / "a.out").read_bytes())
    assert not daemon.reports


def test_a_cpp_module_is_built_and_used(project, daemon):
    daemon.serve(DEAR_VECTORS)
    project.write("m.cppm", "export module m;\nexport " + SOURCE.replace("restrict", ""))
    project.write("main.cpp", "import m;\n" + MAIN.split("\n")[1])
    compiler = "truecost-cc clang++-22 -std=c++20 -O2"
    project.run(f"{compiler} -c m.cppm -fmodule-output=m.pcm")
    project.run(f"{compiler} -fmodule-file=m=m.pcm main.cpp m.o && ./a.out")
    assert is_tuned((project.folder / "m.o").read_bytes())


def test_an_option_that_the_user_gave_is_not_given_again(project, daemon, spy):
    daemon.serve({"layer": "LAYER_FILE", "knob": "codegen.split-cold"}, DEAR_VECTORS)
    for own, expected in [("", "=0"), ("-mllvm -enable-split-machine-functions=1", "=1")]:
        assert is_tuned(compiled(project, f"truecost-cc ./spy -O2 {own} a.c"))
        assert re.findall(r"-enable-split-machine-functions(=\d)", spy.commands()[-1]) == [expected]


def test_a_sanitizer_still_finds_its_fault(project, daemon):
    daemon.serve(DEAR_VECTORS)
    project.write("main.c", MAIN.replace("= 2", "= 1 << 30"))
    project.run("truecost-cc clang-22 -O2 -fsanitize=undefined main.c a.c")
    assert is_tuned((project.folder / "a.out").read_bytes())
    assert "signed integer overflow" in project.run("env -u UBSAN_OPTIONS ./a.out", check=False).stderr


def test_flang_is_tuned(project, daemon):
    require("flang-22")
    daemon.serve(DEAR_VECTORS)
    project.write("a.f90", "subroutine scale(a)\n integer :: a(999)\n a = a * 3 + 1\nend\n")
    assert is_tuned(compiled(project, "truecost-cc flang-22 -O2 a.f90"))
    assert daemon.requests[0].compile.compiler.startswith("flang 22.")


@pytest.mark.parametrize("plan", ["my plan #1 $é", "odd:name"])
def test_make_learns_of_a_new_plan_or_else_status_does(project, daemon, plan):
    project.env["TRUECOST_PLAN"] = str(project.write(plan, 'format = 1\ntarget = "t"\nllvm = "1"\nplugin = "1"'))
    project.write("Makefile", "CC = truecost-cc clang-22\nCFLAGS = -O2 -MD\na.o:\n-include a.d\n")
    project.run("make && make -q")
    project.run(["touch", "-d", "1 minute", plan])
    knows = project.run("make -q", check=False).returncode == 1
    assert knows == (":" not in plan) == ("a.o" not in project.run("truecost status").stdout)
    (project.folder / plan).unlink()
    project.run("make")


def test_an_answer_is_kept_until_the_plans_or_the_source_change(project, daemon):
    daemon.serve(DEAR_VECTORS)

    def asks(source):
        daemon.requests.clear()
        assert is_tuned(compiled(project, f"truecost-cc clang-22 -O2 {source}"))
        return bool(daemon.requests)

    def edit(file):
        project.run(f"sleep 0.05; echo '// a.c' >> {file}")

    for change in (project.home / "generation", project.home / "generation", "a.c"):
        edit(change)
        assert [asks("a.c"), asks("a.c")] == [True, False]
    project.run("cp a.c b.c && echo >> a.c && cp a.c c.c")
    assert [asks("b.c"), asks("c.c")] == [True, False], "files that no plan names share an answer"
    edit(project.home / "truecost.db")
    assert asks("b.c")


def test_status_counts_commands_by_outcome(project, daemon):
    daemon.serve(DEAR_VECTORS)
    for command in ("clang-22 -O2", "clang-22 -O3", "gcc -O2", "clang-22 -O0"):
        compiled(project, f"truecost-cc {command} a.c")
    status = project.run("truecost status").stdout
    for count in ("2 +tuned", "1 +passed through: .* not clang", "1 +passed through: optimization is off"):
        assert re.search(count, status)


def test_another_checkout_gets_the_same_plan_and_object(project, daemon):
    daemon.serve(DEAR_VECTORS)
    for checkout in ("one", "two"):
        project.write(f"{checkout}/a.c", SOURCE)
        project.run(f'cd {checkout} && {WRAPPED} -c -g -ffile-prefix-map="$PWD"=. -o mapped.o')
        project.run(f"cd {checkout} && {WRAPPED} -c -frecord-command-line -o recorded.o")
    project.run("cmp one/mapped.o two/mapped.o && cmp one/recorded.o two/recorded.o")
    assert all(request.compile == daemon.requests[0].compile for request in daemon.requests)


def test_a_link_on_path_finds_the_real_compiler(project, daemon):
    daemon.serve(DEAR_VECTORS)
    project.run('mkdir links && ln -s "$(command -v truecost-cc)" links/clang-22')
    # Like ccache's own links, this one looks for the compiler on PATH again.
    project.write("relay/clang-22", '#!/bin/sh\nexec clang-22 "$@"').chmod(0o755)
    for path in ("links", "links:relay"):
        assert is_tuned(compiled(project, f"PATH={path}:$PATH {BARE}"))
    assert len(daemon.requests) == 2


def test_ccache_hits_until_the_plan_or_the_plugin_changes(project, daemon):
    built = os.path.dirname(os.path.dirname(shutil.which("truecost-cc", path=project.env["PATH"])))
    project.run(f"mkdir -p bin lib && cp {built}/bin/truecost-cc bin && cp -r {built}/lib/* lib")
    project.env.update(CCACHE_DIR=str(project.folder / "ccache"), CCACHE_STATSLOG="statistics")

    def hits():
        assert is_tuned(compiled(project, f"rm -f statistics; bin/truecost-cc ccache {BARE}"))
        return "cache_hit" in (project.folder / "statistics").read_text()

    daemon.serve(DEAR_VECTORS)
    assert [hits(), hits()] == [False, True]
    daemon.serve({**DEAR_VECTORS, "value": 9000})
    assert [hits(), hits()] == [False, True]
    project.run("echo >> lib/truecost/truecost-plugin.so")
    assert [hits(), hits()] == [False, True]


def test_diagnostics_on_a_terminal_keep_their_colours(project, daemon):
    daemon.serve(DEAR_VECTORS)
    project.write("a.c", SOURCE + "#warning look\n")

    def on_terminal(command):
        reader, writer = os.openpty()
        environment = {"PATH": project.env["PATH"], "TRUECOST_HOME": project.home, "TERM": "xterm"}
        subprocess.run(command.split(), cwd=project.folder, env=environment, stderr=writer)
        os.close(writer)
        with open(reader, "rb", buffering=0) as terminal:
            return terminal.read(4096)

    bare = on_terminal(f"{BARE} -c")
    assert b"\x1b[" in bare
    assert on_terminal(f"{WRAPPED} -c") == bare
    assert is_tuned((project.folder / "a.o").read_bytes())


def test_misuse_is_explained(project):
    missing = project.run("truecost-cc no-such-compiler a.c", check=False)
    assert missing.returncode == 127 and "no-such-compiler" in missing.stderr
    assert "Usage" in project.run("truecost-cc -O2 a.c", check=False).stderr
    assert "Usage" in project.run("truecost-cc --help").stdout
