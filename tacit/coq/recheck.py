"""`make verify`: checks the compiled library again, with Coq's stand-alone checker."""

import asyncio
import os
import sys

from tacit.coq.library import BUILD_SECONDS, THEOREMS, built_library
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.process import Pool


async def recheck() -> None:
    pool = Pool(BUILD_SECONDS, memory_mb=8192, jobs=os.cpu_count() or 1)
    version = await Coq.installed_version(pool)
    library = await built_library(pool, version)
    run = await pool.run(["coqchk", "-silent", "-Q", library.directory, "Tacit", "Tacit.Verdict"])
    if run.status:
        raise TacitError(f"coqchk refuses the library: {run.failure()}")
    print(f"Coq {version} and coqchk accept the protocol checker: {', '.join(THEOREMS)}.")
    print(f"Its axioms: {', '.join(library.axioms)}.")


if __name__ == "__main__":
    try:
        asyncio.run(recheck())
    except TacitError as error:
        sys.exit(f"tacit: {error}")
