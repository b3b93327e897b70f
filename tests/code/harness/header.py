"""The functions, structs and statuses that tacit.h declares."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property

from tests.code.harness.build import LIBRARY

TEXT = re.sub(r"//.*", "", (LIBRARY / "tacit.h").read_text())
MACROS = {name: int(value, 0) for name, value in re.findall(r"#define TACIT_(\w+) (\d\w*)", TEXT)}
STRUCTS = re.findall(r"^} tacit_(\w+);", TEXT, re.MULTILINE)

Status = IntEnum(
    "Status",
    {name.removeprefix("ERROR_"): n for name, n in MACROS.items() if re.match("OK|ERROR_", name)},
)

_PUBLIC = ("pk", "ct", "client_share", "server_share", "point", "label")


class Kind(Enum):
    NUMBER = auto()
    INPUT = auto()
    OUTPUT = auto()
    RANDOM = auto()
    STRUCT = auto()


@dataclass(frozen=True)
class Parameter:
    """A buffer is one parameter with its length, and so is a random source with its state."""

    name: str
    kind: Kind
    c_type: str
    has_length: bool = False

    @property
    def struct(self):
        return self.c_type.removeprefix("const ").removeprefix("tacit_").removesuffix(" *")

    @property
    def is_secret(self):
        """All bytes are secret but the few that are known to be public."""
        return self.kind not in (Kind.NUMBER, Kind.STRUCT) and self.name not in _PUBLIC


@dataclass(frozen=True)
class Function:
    name: str
    returns: str
    parameters: tuple[Parameter, ...]

    def of_kind(self, *kinds):
        return [parameter for parameter in self.parameters if parameter.kind in kinds]

    @cached_property
    def outputs(self):
        return self.of_kind(Kind.OUTPUT)

    @cached_property
    def inputs(self):
        return self.of_kind(Kind.NUMBER, Kind.INPUT, Kind.RANDOM)

    @cached_property
    def struct(self):
        """The parameter that is a struct, or None. No function has two."""
        [parameter] = self.of_kind(Kind.STRUCT) or [None]
        return parameter

    @property
    def is_of_a_hash(self):
        """Whether it is one of the functions for hashes and key schedules."""
        return any(p.struct in ("hash", "schedule", "transcript") for p in self.parameters)

    @property
    def draws_from_the_system(self):
        return self.name.endswith(("_keypair", "_enc", "system_random"))


_KINDS = {
    "const uint8_t *": Kind.INPUT,
    "uint8_t *": Kind.OUTPUT,
    "void *": Kind.OUTPUT,
    "tacit_random": Kind.RANDOM,
}


def _parameters(text):
    declared = [(t.strip(), n) for t, n in re.findall(r"(\w[\w ]*[ *])(\w+)(?:,|$)", text)]
    for (c_type, name), (following, _) in zip(declared, [*declared, ("", "")][1:], strict=True):
        if c_type != "size_t" and name != "source":
            kind = _KINDS.get(c_type, Kind.STRUCT if "*" in c_type else Kind.NUMBER)
            yield Parameter(name, kind, c_type, following == "size_t")


def _function(returns, name, parameters):
    """A string comes back as an output."""
    text = [Parameter("string", Kind.OUTPUT, "char *")] if "char" in returns else []
    return Function(name, returns.strip(), (*_parameters(" ".join(parameters.split())), *text))


FUNCTIONS = {
    name: _function(returns, name, parameters)
    for returns, name, parameters in re.findall(
        r"^(TACIT_STATUS\s+|void |const char \*)tacit_(\w+)\(([^)]*)\);", TEXT, re.MULTILINE
    )
}
