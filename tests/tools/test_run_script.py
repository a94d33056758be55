"""tools/run, on a tiny project of the same layout and with stubs for the package manager."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.no_sanitizer

ECHO_PROGRAM = r"""
#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char directory[4096];
    puts(getcwd(directory, sizeof directory));
    for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
    for (int c; (c = getchar()) != EOF;) putchar(c);
    return 7;
}
"""


@pytest.fixture
def write_stub(write):
    return lambda name, body: write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)


@pytest.fixture
def run(tmp_path, write, write_stub, project_root, build_directory):
    write("my project/meson.build", "project('echo', 'c')\nsubdir('tools/cli')\n")
    write("my project/tools/cli/meson.build", "executable('boxeval', 'main.c')\n")
    write("my project/tools/cli/main.c", ECHO_PROGRAM)
    write(
        "my project/tools/packages.txt", "# a comment\n\nbuild gcc libone-dev\nbuild libtwo-dev\ntest other\n"
    )
    for script in ("run", "prepare.sh", "requirements.txt"):
        shutil.copy(project_root / "tools" / script, tmp_path / "my project/tools")
    # The compiler and Meson of the build under test replace those that the script installs.
    compilers = json.loads((build_directory / "meson-info/intro-compilers.json").read_text())
    *_, compiler = compilers["host"]["c"]["exelist"]
    write_stub("cc", f'exec {shlex.quote(shutil.which(compiler))} "$@"')
    (meson,) = re.findall(
        r"command = (.*) --internal regenerate", (build_directory / "build.ninja").read_text()
    )
    for name, body in {"python": "", "pip": "", "meson": f'exec {meson} "$@"'}.items():
        write(f"my project/.venv-build/bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
    write_stub("dpkg-query", "printf 'installed %s\\n' gcc libone-dev libtwo-dev")
    write_stub("apt-get", 'cat >/dev/null; echo noise; echo "apt-get $*" >>calls')
    write_stub("sudo", 'echo sudo >>calls; exec "$@"')

    def run_script(*args, path=f"{tmp_path}/bin:{os.environ['PATH']}"):
        command = ["my project/tools/run", *args]
        return subprocess.run(
            command, cwd=tmp_path, env={"PATH": path}, input="in", capture_output=True, text=True
        )

    return run_script


def test_the_command_gets_the_arguments_directory_and_streams(run, tmp_path):
    first, second = run("a b", "", "*"), run()
    assert (first.returncode, first.stdout) == (7, f"{tmp_path}\n[a b][][*]in")
    assert (second.returncode, second.stdout, second.stderr) == (7, f"{tmp_path}\nin", "")
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize(("user_id", "sudo_calls"), [(0, 0), (1000, 2)])
def test_only_missing_packages_are_installed(run, write_stub, tmp_path, user_id, sudo_calls):
    write_stub("id", f"echo {user_id}")
    write_stub("dpkg-query", "echo installed gcc; echo config-files libone-dev; exit 1")
    assert run().stdout == f"{tmp_path}\nin"
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls[-1].startswith("apt-get install")
    assert calls[-1].endswith(" libone-dev libtwo-dev")
    assert "gcc" not in calls[-1]
    assert calls.count("sudo") == sudo_calls


def test_a_failed_install_gives_the_command_to_run(run, write_stub):
    write_stub("dpkg-query", "exit 1")
    write_stub("apt-get", "exit 100")
    result = run()
    assert result.returncode == 2
    assert result.stderr.endswith("apt-get install gcc libone-dev libtwo-dev\n")


def test_other_systems_get_the_package_list(run, tmp_path):
    (tmp_path / "bare").mkdir()
    for name in ("awk", "bash", "dirname", "readlink"):
        (tmp_path / "bare" / name).symlink_to(shutil.which(name))
    result = run(path=str(tmp_path / "bare"))
    assert result.returncode == 2
    assert result.stderr.endswith("Debian packages: gcc libone-dev libtwo-dev\n")


def test_an_old_compiler_gets_install_instructions(run, write_stub):
    write_stub("cc", "exit 1")
    write_stub("gcc-16", "exit 1")
    result = run()
    assert result.returncode == 2
    assert "needs GCC 16" in result.stderr
    assert result.stderr.endswith("my project/tools/install-gcc\n")


def test_a_build_directory_of_another_toolchain_is_rebuilt(run, write, tmp_path):
    assert run().returncode == 7
    stale_file = write("my project/build/stale.o", "")
    (tmp_path / "my project/build/toolchain").unlink()
    assert run().returncode == 7
    assert not stale_file.exists()


def test_a_failed_build_shows_the_error_and_runs_no_stale_command(run, write):
    assert run().returncode == 7
    write("my project/tools/cli/main.c", "#error broken on purpose\n")
    result = run()
    assert (result.returncode, result.stdout) == (2, "")
    assert "broken on purpose" in result.stderr
