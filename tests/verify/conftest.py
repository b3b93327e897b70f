import pytest

pytest.register_assert_rewrite("tests.verify.harness")

from tests.verify.harness.tree import Tree  # noqa: E402


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)
