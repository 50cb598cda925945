"""The table of emoji, which the build makes from Unicode's data."""

from unseenet.core.markup import emoji_table

from harness import program


def test_our_emoji_are_the_references():
    lines = program("src/article/emoji_table.inc").read_text().splitlines()
    ours = ["".join(chr(int(code, 16)) for code in line.strip('",').split()) for line in lines]
    assert set(ours) == {emoji.replace("\ufe0f", "") for emoji in emoji_table().values()}
    assert lines == sorted(lines)
