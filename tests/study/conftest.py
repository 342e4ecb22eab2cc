import pympi
import pytest
from click.testing import CliRunner

from elan_mouthgest.cli import program


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """One cache for all these tests, so that the example's faces are tracked once."""
    monkeypatch.setenv("ELAN_MOUTHGEST_CACHE", str(tmp_path_factory.getbasetemp() / "study-cache"))
    monkeypatch.setenv("ELAN_MOUTHGEST_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture
def run():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def add_tier(example):
    def add(name, signer, annotations):
        eaf = pympi.Eaf(str(example))
        eaf.add_tier(
            f"{name}_{signer}",
            ling=eaf.get_parameters_for_tier("Gloss_A")["LINGUISTIC_TYPE_REF"],
            part=f"Rendered {signer}",
        )
        for annotation in annotations:
            eaf.add_annotation(f"{name}_{signer}", *annotation)
        eaf.to_file(str(example))

    return add


@pytest.fixture
def signs(example):
    """Each signer's glosses as (start, end, gloss)."""
    eaf = pympi.Eaf(str(example))
    return {signer: sorted(eaf.get_annotation_data_for_tier(f"Gloss_{signer}")) for signer in "AB"}


@pytest.fixture
def label(example, add_tier, signs):
    """Puts three short spans in the middle of each sign that `values` names on the tiers `Label_*`."""

    def put(values):
        for signer, own in signs.items():
            middles = [((start + end) // 2, values[gloss]) for start, end, gloss in own if gloss in values]
            spans = [
                (time + at - 40, time + at + 40, value) for time, value in middles for at in (-80, 0, 80)
            ]
            add_tier("Label", signer, spans)
        return example

    return put


@pytest.fixture
def labelled(label):
    """Labelled in a scheme of its own, as people type it."""
    return label(
        {"HUGE": "Big Mouth", "OH": "big  mouth", "AWFUL": "BIG MOUTH"}
        | {"NARROW-MISS": "tight", "SMALL-SCRATCH": " Tight", "NO-IDEA": "tight"}
        | {"YESTERDAY": "Mouthing", "YES": "mouthing", "LUCKY": "rare"}
    )
