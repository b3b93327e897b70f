"""Results on disk, each under a digest of all that it depends on."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any

from filelock import AsyncFileLock

from tacit.files import cache_directory

Entry = dict[str, Any]


def digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


@cache
def own_digest() -> str:
    """Of this package's source, for an entry that stands in for its work."""
    files = sorted(f for f in Path(__file__).parent.rglob("*") if f.suffix in (".py", ".lark"))
    return digest(*(file.read_text(encoding="utf-8") for file in files))


def cache_path(*parts: str) -> Path:
    path = cache_directory().joinpath(*parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


async def remembered(
    path: Path, compute: Callable[[], Awaitable[Entry]], keep: Callable[[Entry], bool]
) -> tuple[Entry, bool]:
    """The entry at `path`, computed by one process if it is missing, and whether it was there."""
    if not path.exists():
        async with AsyncFileLock(path.with_suffix(".lock"), run_in_executor=False):
            if not path.exists():
                entry = await compute()
                if keep(entry):
                    partial = path.with_suffix(".partial")
                    partial.write_text(json.dumps(entry))
                    partial.replace(path)
                return entry, False
    return json.loads(path.read_bytes()), True
