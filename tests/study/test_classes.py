import pytest
from hypothesis import given
from hypothesis import strategies as st

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.study.classes import choose_classes, describe_merges, inventory_of

PAPER = default_inventory()


def test_values_that_differ_in_case_spaces_or_encoding_are_one_class():
    values = ["Bläh", "bla\u0308h", " BLÄH ", "Bläh", "tongue out", "tongue  out", "TongueOut", "NONE"]
    assert inventory_of(values, PAPER).gestures == ("Bläh", "tongue out")


def test_a_tier_in_the_known_scheme_keeps_all_its_classes_and_adds_new_ones():
    values = ["lr02", "MO08", "bilabial trill"]
    inventory = inventory_of(values, PAPER)
    assert inventory.gestures == (*PAPER.gestures, "bilabial trill")
    assert describe_merges(values, inventory) == ["Counted as LR02/LR10: lr02."]


def test_rare_classes_are_dropped_unless_the_starting_model_knows_them():
    values = ["MO08"] + ["trill"] * 4 + ["click"] * 5
    inventory = inventory_of(values, PAPER)
    adapted = choose_classes(values, inventory, None, PAPER)
    assert adapted.inventory.gestures == (*PAPER.gestures, "click")
    assert adapted.dropped == {"trill": (4, "fewer than 5 examples")}
    assert choose_classes(values, inventory, 4, PAPER).inventory.gestures == ("click", "trill")
    assert choose_classes(values, inventory, None).inventory.gestures == ("click",)


def test_a_gloss_tier_is_not_taken_for_labels():
    with pytest.raises(MouthGestError, match="Is that the right tier"):
        inventory_of((f"SIGN{number}" for number in range(5000)), PAPER)


@given(st.lists(st.text("aAb /", min_size=1).filter(str.strip), max_size=30), st.integers(1, 4))
def test_every_span_is_either_kept_or_reported(values, min_count):
    classes = choose_classes(values, inventory_of(values, PAPER), min_count)
    kept = sum(classes.inventory.label_of(value) is not None for value in values)
    assert kept + sum(count for count, _ in classes.dropped.values()) == len(values)
