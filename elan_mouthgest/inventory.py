"""The classes that a model tells apart, and what their names mean."""

from functools import cache, cached_property
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from elan_mouthgest.locations import RESOURCES
from elan_mouthgest.text import fold
from elan_mouthgest.yamlfile import Record, read_yaml

NONE, MOUTHING, OTHER, HIDDEN = "none", "mouthing", "other", "hidden"
OUTCOMES = {
    NONE: "The mouth is at rest.",
    MOUTHING: "The mouth forms a spoken word, or part of one.",
    OTHER: "Another mouth action, such as a smile.",
    HIDDEN: "The mouth cannot be seen.",
}
"""What a span can show besides one of an inventory's gestures."""


class GestureClass(Record):
    """`members` are further tier values that count as this class; `A/B` has `A` and `B` without saying so."""

    name: str = Field(min_length=1)
    description: str = ""
    members: tuple[str, ...] = ()

    @property
    def codes(self) -> tuple[str, ...]:
        """The narrower codes that this class merges."""
        parts = [part.strip() for part in self.name.split("/")] if "/" in self.name else []
        return tuple(dict.fromkeys(filter(None, [*parts, *self.members])))


class Inventory(Record):
    """The gesture classes of one annotation scheme."""

    name: str = "custom"
    classes: tuple[GestureClass, ...]

    @model_validator(mode="after")
    def _each_value_has_one_class(self) -> Self:
        owners = {_key(outcome): outcome for outcome in OUTCOMES}
        for gesture in self.classes:
            for key, value in {_key(value): value for value in (gesture.name, *gesture.codes)}.items():
                if key in owners:
                    raise ValueError(f'"{value}" belongs to both "{owners[key]}" and "{gesture.name}"')
                owners[key] = gesture.name
        return self

    @property
    def gestures(self) -> tuple[str, ...]:
        return tuple(gesture.name for gesture in self.classes)

    @property
    def descriptions(self) -> dict[str, str]:
        """Every label with its description: the gestures, then the other outcomes."""
        return {gesture.name: gesture.description for gesture in self.classes} | OUTCOMES

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.descriptions)

    def label_of(self, value: str) -> str | None:
        """The label that a tier's value stands for, whatever its case and spacing."""
        return self._labels_by_key.get(_key(value))

    @cached_property
    def _labels_by_key(self) -> dict[str, str]:
        narrower = {_key(code): gesture.name for gesture in self.classes for code in gesture.codes}
        return narrower | {_key(label): label for label in self.labels}


def read_inventory(path: Path) -> Inventory:
    return read_yaml(path, Inventory)


@cache
def default_inventory() -> Inventory:
    """The ten classes of Brumm & Grigat 2020."""
    return read_inventory(RESOURCES / "inventories" / "brumm-grigat-2020.yaml")


def _key(value: str) -> str:
    return fold(value).replace(" ", "")
