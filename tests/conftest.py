import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and faces beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own cache and journals."""
    monkeypatch.setenv("ELAN_MOUTHGEST_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("ELAN_MOUTHGEST_DATA", str(tmp_path_factory.mktemp("data")))
