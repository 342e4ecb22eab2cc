"""From the values on a tier to the classes of a model."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import OUTCOMES, GestureClass, Inventory
from elan_mouthgest.text import fold

MAX_CLASSES = 200
MIN_COUNT = 5
"""Unless the user sets a minimum, a class that the starting model does not know needs this many examples."""


@dataclass(frozen=True)
class Classes:
    """`dropped` holds, for each value or class that is left out, its number of spans and the reason."""

    inventory: Inventory
    dropped: dict[str, tuple[int, str]]


def inventory_of(values: Iterable[str], known: Inventory) -> Inventory:
    """A class for every value, under its commonest spelling.

    If some value is a gesture of `known`, the tier follows that scheme: all its classes are included,
    with the narrower codes that they merge.
    """
    spellings = Counter(" ".join(value.split()) for value in values)
    follows_known = any(known.label_of(value) not in (None, *OUTCOMES) for value in spellings)
    inventory = known if follows_known else Inventory(classes=())
    # Merged names come first, so that `A/B` takes in the values `A` and `B`.
    for value in sorted(spellings, key=lambda value: (-value.count("/"), -spellings[value], value)):
        if inventory.label_of(value) is None:
            if len(inventory.classes) == MAX_CLASSES:
                raise MouthGestError(
                    f"The labels have more than {MAX_CLASSES} different values, such as "
                    f'"{value}". Is that the right tier? If so, name the classes with --inventory.'
                )
            inventory = _with_class(inventory, value)
    added = len(known.classes) if follows_known else 0
    ordered = (*inventory.classes[:added], *sorted(inventory.classes[added:], key=lambda new: fold(new.name)))
    return Inventory(name=inventory.name, classes=ordered)


def choose_classes(
    values: Iterable[str], inventory: Inventory, min_count: int | None, known: Inventory | None = None
) -> Classes:
    """The part of `inventory` that there is enough to learn from. `known` is the starting model's."""
    values = list(values)
    counts = Counter(inventory.label_of(value) for value in values)
    strangers = _by_commonest_spelling(value for value in values if inventory.label_of(value) is None)
    dropped = {value: (count, "not in the inventory") for value, count in strangers.items()}
    kept = []
    for gesture in inventory.classes:
        is_known = known is not None and bool(known_labels(gesture, known))
        needed = min_count if min_count is not None else 0 if is_known else MIN_COUNT
        if counts[gesture.name] >= needed:
            kept.append(gesture)
        else:
            reason = f"fewer than {needed} examples" if counts[gesture.name] else "no examples"
            dropped[gesture.name] = (counts[gesture.name], reason)
    return Classes(Inventory(name=inventory.name, classes=tuple(kept)), dropped)


def known_labels(gesture: GestureClass, known: Inventory) -> tuple[str, ...]:
    """The classes of `known` that this one equals, merges or is a part of."""
    found = (known.label_of(code) for code in (gesture.name, *gesture.codes))
    return tuple(dict.fromkeys(label for label in found if label is not None))


def describe_merges(values: Iterable[str], inventory: Inventory) -> list[str]:
    """A sentence for each class that takes in other values than its own name."""
    merged: dict[str, set[str]] = {}
    for value in values:
        label = inventory.label_of(value)
        if label and fold(value).replace(" ", "") != fold(label).replace(" ", ""):
            merged.setdefault(label, set()).add(value)
    return [f"Counted as {label}: {', '.join(sorted(merged[label]))}." for label in sorted(merged)]


def describe_counts(counts: Mapping[str, int], most: int = 12, between: str = ", ") -> str:
    commonest = Counter(counts).most_common()
    listed = between.join(f"{value} ({count})" for value, count in commonest[:most])
    return listed + (f" and {len(commonest) - most} more" if len(commonest) > most else "")


def _with_class(inventory: Inventory, name: str) -> Inventory:
    try:
        return Inventory(classes=(*inventory.classes, GestureClass(name=name)))
    except ValueError:
        # `A/C` beside `A/B` wavers between two classes. It becomes none, and is reported as dropped.
        return inventory


def _by_commonest_spelling(values: Iterable[str]) -> Counter[str]:
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for value, count in Counter(values).most_common():
        counts[spelling.setdefault(fold(value), value)] += count
    return counts
