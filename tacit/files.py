"""Where Tacit's own files are, and how it reads a user's."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from tacit.errors import Position, TacitError

MAX_FILE_BYTES = 2_000_000

# A wheel carries models/ and proofs/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (_PACKAGE / "models").is_dir()
_ROOT = _PACKAGE if _INSTALLED else _PACKAGE.parent
MODELS = _ROOT / "models"
PROOFS = _ROOT / "proofs"


def cache_directory() -> Path:
    default = user_cache_path("tacit") if _INSTALLED else _ROOT / "build" / "cache"
    return Path(os.environ.get("TACIT_CACHE") or default).resolve()


def read_text(path: Path, wanted_at: Position | None = None) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TacitError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes", wanted_at)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise TacitError(f"cannot read {path}: {error.strerror}", wanted_at) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TacitError("this is not UTF-8; save it as UTF-8", Position(path, line)) from None
