"""tools/cache-command, in a copy of the checkout whose build steps are replaced by the tested build."""

import shutil
import subprocess

import pytest

pytestmark = pytest.mark.no_sanitizer


def test_it_builds_only_after_a_source_changes(project_root, build_directory, example, tmp_path):
    checkout, builds = tmp_path / "checkout", tmp_path / "builds"
    for name in ("include", "src", "tools/cli"):
        (checkout / name).mkdir(parents=True)
    (checkout / "meson.build").touch()
    script = shutil.copy(project_root / "tools/cache-command", checkout / "tools")
    (checkout / "tools/prepare.sh").write_text(
        (project_root / "tools/prepare.sh").read_text()
        + f"CC=cc build='{build_directory}'\n"
        + f"install_packages() {{ :; }}\nbuild_command() {{ echo >>'{builds}'; }}\n"
    )

    def count_builds():
        subprocess.run([script, tmp_path / "cache"], check=True)
        return len(builds.read_text())

    assert [count_builds(), count_builds()] == [1, 1]
    (checkout / "README.md").write_text("not a source")
    assert count_builds() == 1
    (checkout / "src/new.c").touch()
    assert [count_builds(), count_builds()] == [2, 2]

    restored = (tmp_path / "cache").rename(tmp_path / "restored elsewhere")
    assert list((restored / "runtime").glob("libcjson.so*"))
    assert "mAP50" in subprocess.check_output([restored / "boxeval", "eval", *example], text=True)
