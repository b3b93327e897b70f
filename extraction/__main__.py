"""`python -m extraction` rewrites the generated files of extraction/c/, or none of them."""

import argparse
import shutil
import subprocess
import sys

from extraction import ir
from extraction.pipeline import OUTPUT, ROOT, generate, modules


def _lay_out(text: str) -> str:
    command = ["clang-format", f"--assume-filename={OUTPUT / 'tacit.c'}"]
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


def main() -> None:
    argparse.ArgumentParser(prog="python -m extraction", description=__doc__).parse_args()
    if shutil.which("clang-format") is None:
        sys.exit("error: clang-format is not on PATH (on Debian: apt-get install clang-format)")
    try:
        files = {name: _lay_out(text) for name, text in generate(modules()).items()}
    except ir.Refusal as refusal:
        sys.exit(f"{refusal.position}: error: {refusal.reason}")
    for name, text in files.items():
        path = OUTPUT / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
