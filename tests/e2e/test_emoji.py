"""The table of emoji, which the build makes from Unicode's data."""

import subprocess

import pytest
from unseenet.core.markup import emoji_table

from harness import program
from harness.paths import SOURCE


def test_our_emoji_are_the_references():
    lines = program("src/article/emoji_table.inc").read_text().splitlines()
    ours = ["".join(chr(int(code, 16)) for code in line.split('"')[1].split()) for line in lines]
    assert set(ours) == {emoji.replace("\ufe0f", "") for emoji in emoji_table().values()}
    assert lines == sorted(lines)


@pytest.mark.slow
def test_the_build_refuses_data_that_lacks_some_of_them(tmp_path):
    old = tmp_path / "emoji-test.txt"
    old.write_text("# emoji-test.txt\n# Version: 13.1\n")
    command = [SOURCE / "configure", "--quiet", f"--with-emoji-data={old}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert "is not of Unicode 14 or later" in result.stderr
