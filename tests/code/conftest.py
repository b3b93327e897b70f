import pytest

pytest.register_assert_rewrite("tests.code.harness")

from tests.code.harness.backends import Hacspec, Native  # noqa: E402
from tests.code.harness.build import shared_library  # noqa: E402


@pytest.fixture
def backend(request):
    """Parametrise it, indirectly, with spec, impl, portable or avx2."""
    if request.param in ("spec", "impl"):
        with Hacspec(request.param) as crate:
            yield crate
        return
    flag = " -DTACIT_FORCE_PORTABLE" if request.param == "portable" else ""
    library = Native(shared_library(f"cc -O2{flag}"))
    if request.param == "avx2" and library.path != "avx2":
        pytest.skip("this machine does not run the AVX2 code")
    assert library.path == request.param
    yield library
