import itertools
import math

import pytest
from eaf_builder import decide, opened, rows
from lxml import etree

from elan_mouthgest import corpus
from elan_mouthgest.corpus import editing
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import GestureClass, Inventory, default_inventory
from elan_mouthgest.locations import RESOURCES
from elan_mouthgest.results import write_template

OWN = Inventory(
    name="../Губы & co", classes=tuple(GestureClass(name=f"<{n}>", description="a & b") for n in range(25))
)


def test_the_shipped_files_are_current(tmp_path):
    for path in write_template(tmp_path):
        assert path.read_text("utf-8") == (RESOURCES / "templates" / path.name).read_text("utf-8")


def test_the_files_follow_elans_schemas(tmp_path, shared):
    schemas = ("EAFv3.0.xsd", "EAFv2.8.xsd", "Prefs_v1.1.xsd")
    for path, name in zip(write_template(tmp_path, OWN, ["A", "B"]), schemas, strict=True):
        etree.XMLSchema(file=str(shared / "eaf" / "schemas" / name)).assertValid(etree.parse(path))


def test_each_class_has_a_description_and_a_colour_of_its_own(tmp_path):
    template, vocabulary, preferences = (etree.parse(path) for path in write_template(tmp_path, OWN))
    assert len(list(tmp_path.iterdir())) == 3
    for tree in (template, vocabulary):
        assert {node.text: node.get("DESCRIPTION") for node in tree.iter("CVE_VALUE")} == OWN.descriptions
    assert preferences.xpath("//pref/../@key") == template.xpath("//@CVE_ID")
    assert len(set(preferences.xpath("//Object/text()"))) == len(OWN.labels)
    pairs = itertools.combinations(corpus.class_colours(default_inventory()).values(), 2)
    assert min(itertools.starmap(math.dist, pairs)) > 45


def test_a_users_preferences_are_not_overwritten(tmp_path):
    (theirs := tmp_path / "brumm-grigat-2020.pfsx").write_text("mine")
    with pytest.raises(MouthGestError, match="already exists"):
        write_template(tmp_path)
    assert list(tmp_path.iterdir()) == [theirs] and theirs.read_text() == "mine"


def test_work_done_on_the_templates_tier_counts_as_decisions(tmp_path):
    eaf = write_template(tmp_path)[0].rename(tmp_path / "new.eaf")
    document = corpus.open_document(eaf)
    editing.add_tier(document, "Gloss", "default-lt", participant="Eva")
    editing.add_aligned(document, "MouthGesture", [(0, 100, "MO04")])
    document.save()
    assert [each.label for each in corpus.read_decisions(*opened(eaf))] == ["MO04"]
    decide(eaf, "Kim", [corpus.Decision(200, 300, "none", "Kim")])
    assert len(rows(eaf, "MouthGesture")) == 2
