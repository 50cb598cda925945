"""The bounds in src/base/limits.h, by their names without LIMIT_."""

import re

from .paths import SOURCE

_HEADER = (SOURCE / "src" / "base" / "limits.h").read_text()

LIMITS = {name: int(value) for name, value in re.findall(r"LIMIT_(\w+) = (\d+),", _HEADER)}
