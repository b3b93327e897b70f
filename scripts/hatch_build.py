"""The build hook that adds the extension to a wheel, unless TACIT_SKIP_BINDINGS is set."""

import os
import re
import runpy
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Bindings(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if os.environ.get("TACIT_SKIP_BINDINGS"):
            return
        script = runpy.run_path(str(Path(self.root, "scripts", "build_bindings.py")))
        if version == "editable":
            script["build"](Path(self.root))
            return
        self._folder = TemporaryDirectory()  # It lasts as long as the hook.
        extension = script["build"](Path(self._folder.name))
        build_data["force_include"][str(extension)] = str(script["EXTENSION"])
        build_data["pure_python"] = False
        build_data["tag"] = "cp311-abi3-" + re.sub("[-.]", "_", sysconfig.get_platform())
