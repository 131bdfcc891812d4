"""The check of the machine."""


def test_a_working_machine_passes_and_a_missing_compiler_is_named(project):
    report = project.run("truecost doctor clang-22").stdout
    assert "counters" in report and "identical runs differ by" in report

    done = project.run("truecost doctor no-such-clang", check=False)
    assert done.returncode == 1 and "no-such-clang" in done.stdout
