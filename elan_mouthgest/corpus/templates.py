"""An inventory as an ELAN template, with its colours, and as an external vocabulary."""

import colorsys
from collections.abc import Sequence
from pathlib import Path

from lxml import etree

from elan_mouthgest.corpus.editing import add_tier
from elan_mouthgest.corpus.opening import new_document
from elan_mouthgest.corpus.ownership import NOTE, REVIEWED, tier_name
from elan_mouthgest.corpus.vocabularies import CLASS_TYPE, DETAIL_TYPE, VOCABULARY, declare_classes, entry_id
from elan_mouthgest.corpus.xmlfile import Element, element, insert_section, serialise
from elan_mouthgest.inventory import HIDDEN, MOUTHING, NONE, OTHER, Inventory

Colour = tuple[int, int, int]

_DATE = "2020-01-01T00:00:00+00:00"
"""Fixed, so that one inventory always gives the same files."""
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
# Light enough for ELAN's black text, and different in lightness as well as in hue.
_PALETTE = (
    "ffd92f",
    "56b4e9",
    "f2853d",
    "3cb98f",
    "cc79a7",
    "b3e35a",
    "8f8ff0",
    "ff6b6b",
    "9ff0ee",
    "ffc2d9",
)
_OUTCOME_COLOURS = {NONE: "f0f0f0", MOUTHING: "c4cbd6", OTHER: "c9ab7c", HIDDEN: "909090"}


def class_colours(inventory: Inventory) -> dict[str, Colour]:
    fixed = dict(zip(inventory.gestures, _PALETTE, strict=False)) | _OUTCOME_COLOURS
    colours = {}
    for number, label in enumerate(inventory.labels):
        # Steps of the golden angle keep any number of further hues apart.
        further = colorsys.hls_to_rgb(number * 0.381966 % 1, (0.6, 0.72, 0.84)[number % 3], 0.7)
        red, green, blue = (
            bytes.fromhex(fixed[label]) if label in fixed else (round(255 * x) for x in further)
        )
        colours[label] = (red, green, blue)
    return colours


def template_files(inventory: Inventory, signers: Sequence[str] = ()) -> dict[str, bytes]:
    """The content for each file suffix. ELAN takes a template's colours from the .pfsx of the same name."""
    document = new_document(Path("template.etf"))
    document.root.set("DATE", _DATE)
    declare_classes(document, inventory)
    for tag in dict.fromkeys(signers or [""]):
        tier = add_tier(document, tier_name(REVIEWED, tag), CLASS_TYPE)
        add_tier(document, tier_name(NOTE, tag), DETAIL_TYPE, parent=tier)
    # An ordinary type, for the gloss tiers that the user will add.
    plain = element(
        "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true"
    )
    insert_section(document.root, plain)
    template = serialise(document.root)
    parts = list(document.root.iterchildren("LANGUAGE", "CONTROLLED_VOCABULARY"))
    return {
        ".etf": template,
        ".ecv": _printed(element("CV_RESOURCE", *parts, AUTHOR="", DATE=_DATE, VERSION="0.2"), "EAFv2.8.xsd"),
        ".pfsx": _printed(_preferences(inventory), "Prefs_v1.1.xsd"),
    }


def _preferences(inventory: Inventory) -> Element:
    entries = []
    for label, colour in class_colours(inventory).items():
        value = element("Object", text=",".join(map(str, colour)))
        value.set("class", "java.awt.Color")
        entries.append(element("prefGroup", element("pref", value, key="Color"), key=entry_id(label)))
    group = element("prefGroup", element("prefGroup", *entries, key=VOCABULARY), key="CV.ML.Prefs")
    return element("preferences", group, version="1.1")


def _printed(root: Element, schema: str) -> bytes:
    root.set(_SCHEMA, f"http://www.mpi.nl/tools/elan/{schema}")
    etree.indent(root, "    ")
    return serialise(root)
