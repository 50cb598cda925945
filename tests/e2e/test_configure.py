"""configure finds what other systems keep in other places.  tests/system/run builds on them."""

import subprocess
from pathlib import Path

import pytest

from harness import SOURCE, program

pytestmark = pytest.mark.slow


def test_berkeley_db_as_on_arch_and_emoji_as_on_ubuntu_22_04(tmp_path):
    headers, emoji = tmp_path / "include", tmp_path / "emoji-test.txt"
    (headers / "db5.3").mkdir(parents=True)
    (headers / "db.h").write_text("#define DB_VERSION_MAJOR 6\n#define DB_VERSION_MINOR 2\n")
    (headers / "db5.3" / "db.h").write_text(Path("/usr/include/db.h").read_text())
    lines = Path("/usr/share/unicode/emoji/emoji-test.txt").read_text().splitlines()
    old = [line for line in lines if " E15." not in line and "Version:" not in line]
    emoji.write_text("\n".join(["# Version: 14.0", *old]))

    options = [f"--with-emoji-data={emoji}", f"CPPFLAGS=-isystem {headers}", "CFLAGS=-O0"]
    subprocess.run([SOURCE / "configure", "--quiet", *options], cwd=tmp_path, check=True)
    table = "src/article/emoji_table.inc"
    subprocess.run(["make", "--silent", table, "src/spool/disk.o"], cwd=tmp_path, check=True)
    assert (tmp_path / table).read_text() == program(table).read_text()
