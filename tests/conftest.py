import shutil

import pytest


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if not shutil.which(mark.args[0]):
            pytest.skip(f"{mark.args[0]} is not on PATH")
