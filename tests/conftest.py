import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from elan_mouthgest.vision.face_models import ensure_face_models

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


@pytest.fixture
def example(tmp_path):
    """A copy of the rendered two-signer dialogue: the path of its .eaf."""
    folder = tmp_path / "example"
    folder.mkdir()
    for name in ("dialogue.eaf", "dialogue_A.mp4", "dialogue_B.mp4"):
        shutil.copyfile(Path(__file__).parents[1] / "examples" / name, folder / name)
    return folder / "dialogue.eaf"


@pytest.fixture(scope="session", autouse=True)
def face_models():
    """Fetched once into the user's cache, since the tests' own caches are thrown away."""
    os.environ["ELAN_MOUTHGEST_MODELS"] = str(ensure_face_models())


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own cache and journals."""
    monkeypatch.setenv("ELAN_MOUTHGEST_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("ELAN_MOUTHGEST_DATA", str(tmp_path_factory.mktemp("data")))
