"""The three provers, behind one interface."""

from tacit.engines.base import Engine
from tacit.engines.coq import Coq
from tacit.engines.proverif import ProVerif
from tacit.engines.tamarin import Tamarin

ENGINES: dict[str, type[Engine]] = {engine.name: engine for engine in (Coq, Tamarin, ProVerif)}
