import pytest
from eaf_builder import make_eaf


@pytest.fixture
def eaf(tmp_path):
    """One unnamed signer with three signs."""
    return make_eaf(
        tmp_path / "story.eaf", {"Gloss": [(0, 400, "HAUS"), (400, 900, "GROß"), (2000, 2500, "A&B")]}
    )
