"""What a real job leaves for its report, its explanation and its reproducers."""

import re

from browser import open_report
from programs import BUILD, BY_SIZE, IS_TUNED, KERNEL, code_size, sized, tune, write_program


def reproduce(project, options=""):
    """The two listings of a reproducer, made with no project and no store."""
    project.run(f"truecost reproduce --output ../bug {options}")
    project.run("truecost stop; rm -r $TRUECOST_HOME *; ../bug/run.sh")
    bug = project.folder.parent / "bug"
    assert "@kernel(" in (bug / "code.ll").read_text() and "@main(" not in (bug / "code.ll").read_text()
    return (bug / "README.txt").read_text(), *((bug / f"code-{side}.s").read_text() for side in ("before", "after"))


def assembled_size(project, listing):
    project.run("clang-22 -c -x assembler - -o listed.o", input=listing)
    return code_size(project, image="listed.o")


def test_a_tuning_is_explained_and_reproduced(project):
    write_program(project)
    result = tune(project, run=sized(), options=BY_SIZE)
    kernel = result["functions"][0]
    assert (kernel["file"], kernel["line"], kernel["bytes_after"]) == ("kernel.c", 2, code_size(project))
    assert kernel["changed"] and kernel["llvm"] != kernel["ours"] and len(result["pair_speedups"]) == result["pairs"]

    # With no daemon, and no compiler to be found.
    project.run("truecost stop; cp $TRUECOST_HOME/truecost.db 'copy?.db'")
    text = project.run("PATH=${PATH%%:*} truecost explain kernel --db 'copy?.db'").stdout
    assert re.search(r"The loop at kernel.c:3 now uses vectors of \d+", text) and "What else was tried" in text
    loop = text[text.index("Its hot loop") :]
    assert re.search(r"^  \+  \w+", loop, re.MULTILINE) and "L1:" in loop and " ret" not in loop

    page = open_report(project)
    assert page["charts"] == ["Gain against trials, in the search", "Confirmation, on fresh runs"]
    assert "Rejected candidates" in page["text"] and "Its hot loop" in page["text"]

    hints = " ".join(re.findall(r"#pragma clang loop (\S+)", text))
    assert hints.count("(") == len(kernel["settings"])
    project.write("kernel.c", KERNEL.replace("  for", f"#pragma clang loop {hints}\n  for"))
    project.run("TRUECOST_DISABLE=1 " + BUILD)
    assert code_size(project) == kernel["bytes_after"]

    readme, before, after = reproduce(project)
    assert "pairs of runs" in readme and "-fpass-plugin" in readme
    assert [assembled_size(project, each) for each in (before, after)] == [kernel["bytes_before"], kernel["bytes_after"]]


def test_a_wrong_result_is_reproduced(project):
    write_program(project)
    tune(project, run=f"{sized()} && if {IS_TUNED}; then echo wrong; fi", options=BY_SIZE, trials=1)
    assert "Finding 1: differs" in project.run("truecost report").stdout
    readme, before, after = reproduce(project, "--finding 1")
    assert "standard output differs in line 3" in readme and before != after


def test_a_setting_of_the_code_generator_is_put_in_a_sentence(project):
    cases = " ".join(f"case {n}: a {'+^-'[n % 3]}= a {('>>', '<<')[n % 2]} {n + 1}; break;" for n in range(20))
    project.write(
        "a.c",
        "__attribute__((noinline)) unsigned kernel(const unsigned char *step, unsigned a) {"
        f"for (;;) switch (*step++) {{ {cases} case 20: return a; default: __builtin_unreachable(); }} }}"
        "unsigned char steps[301]; volatile unsigned sink;"
        "int main(void) { for (int i = 0; i <= 300; i++) steps[i] = i < 300 ? i * 7 % 20 : 20;"
        "for (int r = 0; r < 60000; r++) sink = kernel(steps, r); }",
    )
    jumps = r"./a && echo jumps $(objdump -d a | grep -c 'jmp  *\*')"
    options = ["--maximize", r"jumps (\d+)", "--transform", "codegen", "--no-profile"]
    result = tune(project, "truecost-cc clang-22 -O3 a.c -o a", jumps, options)
    assert "codegen.dispatch-copies" in {each["knob"] for each in result["plan"]["overrides"]}
    assert "It ends each case of its switch with its own jump" in project.run("truecost explain kernel").stdout
