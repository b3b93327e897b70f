import shutil

import pytest

pytest.register_assert_rewrite("tests.integrations.harness")

from integrations.building import make_certificate  # noqa: E402
from tests.code.harness.build import need  # noqa: E402


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    need("openssl")
    made = tmp_path_factory.mktemp("certificate")
    make_certificate(made)
    return made


@pytest.fixture
def folder(certificate, tmp_path):
    """A folder of the test's own, with cert.pem and key.pem."""
    return shutil.copytree(certificate, tmp_path, dirs_exist_ok=True)
