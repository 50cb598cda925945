"""Where the source, the vectors and the built programs are."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
VECTORS = SOURCE / "tests" / "vectors"
BUILD = Path(os.environ.get("UNSEEN_BUILD", SOURCE / "build" / "dev")).resolve()


def program(name: str) -> Path:
    """A file in the build folder, such as "unseen-pull"."""
    path = BUILD / name
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not built: run make there, or set UNSEEN_BUILD")
    return path
