"""The installed tree and the Debian package."""

import sys
from pathlib import Path

from conftest import BUILD

sys.path.append(str(Path(__file__).parents[1] / "end_to_end"))
from programs import BY_SIZE, sized, tune, write_program


def use(project, prefix):
    project.env["PATH"] = project.env["PATH"].replace(str(BUILD / "bin"), str(prefix / "bin"))


def test_an_installed_tree_can_be_moved_and_still_tunes(project):
    project.run(f"cmake --install {BUILD} --prefix $PWD/first && mv first 'moved é'")
    prefix = project.folder / "moved é"
    use(project, prefix)
    write_program(project)
    assert tune(project, "make", sized(), BY_SIZE, trials=3)["accepted"]
    shown = project.run(f"'{prefix}/lib/truecost/bin/clang-22' -v -O3 -fwrapv -c kernel.c").stderr
    assert f"{prefix}/lib/truecost/truecost-plugin.so" in shown and str(BUILD) not in shown


def test_the_package_declares_what_it_needs_and_holds_its_extras(project):
    project.run(f"cpack --config {BUILD}/CPackConfig.cmake -B . && dpkg-deb -x truecost_*.deb root")
    needs = project.run("dpkg-deb --field truecost_*.deb Depends").stdout
    assert all(name in needs for name in ("clang-22", "libgrpc++", "libsqlite3", "libspdlog"))
    prefix = project.folder / "root/usr"
    use(project, prefix)
    assert 'ExecStart="/usr/bin/truecostd"' in (prefix / "lib/systemd/user/truecostd.service").read_text()
    for page, word in [("truecost", "rollback"), ("truecost-tune", "budget"), ("truecost-cc", "TRUECOST_PLAN")]:
        text = project.run(f"zcat {prefix}/share/man/man1/{page}.1.gz").stdout
        assert f".TH {page.upper()} " in text and word in text

    def completed(*words):
        script = f"""source {prefix}/share/bash-completion/completions/truecost
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _truecost "$1" "${{@: -1}}" "${{@: -2:1}}" && echo "${{COMPREPLY[@]}}" """
        return project.run(["bash", "-c", script, "bash", "truecost", *words]).stdout.split()

    assert completed("ex") == ["explain", "export"]
    assert completed("tune", "--bu") == ["--build", "--budget"]
    assert completed("sweep", "loop-") == ["loop-vectorize", "loop-nest"]
