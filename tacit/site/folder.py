"""The site's files: names that are safe anywhere, and a folder that keeps no stale page."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from tacit.errors import TacitError

MARKER = ".tacit-report"
LONGEST_NAME = 60


class Slugs:
    """File names that need no quoting in a link, and differ even where case does not count."""

    def __init__(self, *reserved: str) -> None:
        self._taken = set(reserved)

    def new(self, text: str) -> str:
        stem = re.sub(r"[^a-z0-9_]+", "-", text.lower())[-LONGEST_NAME:].strip("-") or "unnamed"
        candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        slug = next(name for name in candidates if name not in self._taken)
        self._taken.add(slug)
        return slug


def check_replaceable(target: Path) -> None:
    is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
    if not (is_free or (target / MARKER).is_file()):
        raise TacitError(f"{target} is neither empty nor an earlier report; choose another --out")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """An empty folder, whose files take the place of what the last report wrote to `target`."""
    check_replaceable(target)
    with TemporaryDirectory(prefix="tacit-") as temporary:
        yield (fresh := Path(temporary))
        target.mkdir(parents=True, exist_ok=True)
        marker = target / MARKER
        earlier = marker.read_text(encoding="utf-8").split() if marker.exists() else []
        written = sorted(path.relative_to(fresh) for path in fresh.rglob("*"))
        stale = {target / name for name in earlier} - {target / path for path in written}
        for path in sorted(stale & set(target.rglob("*")), reverse=True):
            if not path.is_dir():
                path.unlink()
            elif not any(path.iterdir()):
                path.rmdir()
        marker.write_text("".join(f"{path.as_posix()}\n" for path in written), encoding="utf-8")
        for path in written:
            if (fresh / path).is_dir():
                (target / path).mkdir(exist_ok=True)
            else:
                shutil.copyfile(fresh / path, target / path)
