import pytest

pytest.register_assert_rewrite("tests.code.harness")

from tests.code.harness.platforms import start  # noqa: E402


@pytest.fixture
def backend(request):
    """The portable C, unless a mark of harness/platforms.py names others."""
    with start(getattr(request, "param", "portable")) as started:
        yield started
