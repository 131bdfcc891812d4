"""No TOML file crashes or stalls any of the three programs."""

import pytest

MANY = 200_000
DEEP = "a." * MANY + "a"
FILES = {
    "dotted key": (f"{DEEP} = 1", "16 parts in a key"),
    "quoted parts": ('"=".' * MANY + "a = 1", "16 parts in a key"),
    "header": (f"[{DEEP}]", "16 parts in a key"),
    "list header": (f"[[{DEEP}]]", "16 parts in a key"),
    "key in a table": (f"x = {{ {DEEP} = 1 }}", "16 parts in a key"),
    "after strings": ("x = ['\\', \"\\\"\", '''a'''', \"\"\"\"\n\"\"\"\"\"] # '\n" + f"{DEEP} = 1", "16 parts in a key"),
    "arrays": ("x = " + "[" * MANY, "16 levels"),
    "inline tables": ("x = " + "{a=" * MANY, "16 levels"),
    "headers": ("".join(f"[[t{i}]]\n" for i in range(MANY)), "120000 table headers"),
    "dotted keys": ("".join(f"t{i}.a = 1\n" for i in range(MANY)), "120000 table headers"),
    "values": ("x = [" + "0," * 3_000_000 + "]", "2000000 keys"),
    "size": ("#" * (17 << 20), "larger than 16 MB"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_past_a_limit_is_refused_by_name(project, kind):
    text, message = FILES[kind]
    project.write("truecost.toml", text)
    project.write("a.c", "int f(void) { return 1; }")
    compile_from_it = "TRUECOST_PLAN=$PWD/truecost.toml truecost-cc clang-22 -O2 -c a.c"
    for command, status in {
        "truecost tune": 2,
        "truecost import truecost.toml": 1,
        "truecostd --config truecost.toml": 1,
        compile_from_it: 0,
    }.items():
        done = project.run(command, check=False)
        assert done.returncode == status and "truecost.toml" in done.stderr and message in done.stderr, command


def test_strings_and_comments_may_hold_anything(project, submit):
    text = "[{." * 100
    project.write("truecost.toml", f"# {text}\nbuild = '''\n{text}'''\nrun = [\"\\\"{text}\", '{text}']")
    assert submit("tune").workload.build == text
