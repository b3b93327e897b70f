"""Both crates and each build against kyber-py, hashlib and hmac, on seeded inputs."""

import pytest

from tests.code.harness.build import slow
from tests.code.harness.platforms import ELSEWHERE, NATIVE, start
from tests.code.harness.script import play, script

# The crates lack the groups and the system's random source, and `spec` the other forms of key.
CALLS = {"spec": 222, "impl": 264, "models": 264} | dict.fromkeys((*NATIVE, *ELSEWHERE), 351)


@pytest.mark.parametrize("name", [slow(name) if name in ELSEWHERE else name for name in CALLS])
@pytest.mark.parametrize("seed", [0, 1, *map(slow, range(2, 20))])
def test_every_function(name, seed):
    with start(name) as backend:
        assert play(backend, script(seed)) == CALLS[name]
