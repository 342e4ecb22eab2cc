"""The one table of keys. The window binds them, and shows them, from here."""

from dataclasses import dataclass
from typing import Literal

from elan_mouthgest.inventory import HIDDEN, MOUTHING, NONE, OTHER, Inventory
from elan_mouthgest.text import fold

Scope = Literal["single", "grid", "both", "window"]
"""Where a key works: in one view, in both, or also while a text field is being typed in."""


@dataclass(frozen=True)
class Action:
    """`keys` are in Qt's notation, in which Ctrl is Cmd on macOS. The first is the one shown."""

    name: str
    keys: tuple[str, ...]
    title: str
    scope: Scope
    repeats: bool = False
    """Whether holding the key repeats it. No key that decides does."""


GROUPS: dict[str, tuple[Action, ...]] = {
    "Deciding": (
        Action("accept", ("Return", "Enter"), "Accept the suggestion", "single"),
        Action("type", ("/", "Ctrl+F"), "Type a class or a narrower code", "single"),
        Action("unsure", ("Ctrl+U",), "Flag as unsure", "single"),
        Action("comment", ("Ctrl+K",), "Comment", "single"),
        Action("clear", ("Del", "Backspace"), "Remove the decision", "single"),
        Action("undo", ("Ctrl+Z",), "Undo", "both"),
        Action("redo", ("Ctrl+Y", "Ctrl+Shift+Z"), "Redo", "both"),
    ),
    "Moving and edges": (
        Action("next", ("Alt+Right", "Right"), "Skip to the next", "single", repeats=True),
        Action("previous", ("Alt+Left", "Left"), "Back to the previous", "single", repeats=True),
        Action("start_earlier", ("Shift+Left",), "Start a frame earlier", "single", repeats=True),
        Action("start_later", ("Shift+Right",), "Start a frame later", "single", repeats=True),
        Action("end_earlier", ("Ctrl+Shift+Left",), "End a frame earlier", "single", repeats=True),
        Action("end_later", ("Ctrl+Shift+Right",), "End a frame later", "single", repeats=True),
    ),
    "Playing": (
        Action("pause", ("Ctrl+Space", "Space"), "Play or pause", "single"),
        Action("play_span", ("Shift+Space",), "Play only the span", "single"),
        Action("frame_back", ("Ctrl+Left",), "One frame back", "single", repeats=True),
        Action("frame_forward", ("Ctrl+Right",), "One frame forward", "single", repeats=True),
        Action("loop", ("Ctrl+L",), "Loop on or off", "single"),
        Action("slow", ("Ctrl+5",), "Slow motion", "both"),
        Action("normal_speed", ("Ctrl+0",), "Normal speed", "both"),
    ),
    "In the grid": (
        Action("mark", ("Space",), "Mark as odd, or unmark", "grid"),
        Action("accept_page", ("Return", "Enter"), "Accept all that are not marked", "grid"),
        Action("cell_left", ("Left",), "Move left", "grid", repeats=True),
        Action("cell_right", ("Right",), "Move right", "grid", repeats=True),
        Action("cell_up", ("Up",), "Move up", "grid", repeats=True),
        Action("cell_down", ("Down",), "Move down", "grid", repeats=True),
        Action("next_class", ("Alt+Right", "PgDown"), "Next class", "grid"),
        Action("previous_class", ("Alt+Left", "PgUp"), "Previous class", "grid"),
    ),
    "The window": (
        Action("grid", ("Ctrl+G",), "Grid, or one at a time", "window"),
        Action("blind", ("Ctrl+B",), "Blind mode", "window"),
        Action("signs", ("Ctrl+I",), "Include signs without a suggestion", "window"),
        Action("learn", ("Ctrl+T",), "Learn from my decisions", "window"),
        Action("theme", ("Ctrl+D",), "Dark or light", "window"),
        Action("open", ("Ctrl+O",), "Open more files", "window"),
        Action("save", ("Ctrl+S",), "Save", "window"),
        Action("quit", ("Ctrl+Q",), "Save and close", "window"),
        Action("help", ("F1", "Ctrl+/"), "All keys", "window"),
    ),
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}

GESTURE_KEYS = "1234567890"
OUTCOME_KEYS = {NONE: "N", MOUTHING: "M", OTHER: "O", HIDDEN: "H"}


def class_keys(inventory: Inventory) -> dict[str, str]:
    """The key of each label. It follows the inventory and not the ranking, so that fingers can learn it."""
    return dict(zip(inventory.gestures, GESTURE_KEYS, strict=False)) | OUTCOME_KEYS


def typed_choices(inventory: Inventory, typed: str) -> list[tuple[str, str]]:
    """The values that `typed` can mean, each with its class, the best match first."""
    choices = [(label, label) for label in inventory.labels]
    choices += [(code, gesture.name) for gesture in inventory.classes for code in gesture.codes]
    wanted, descriptions = fold(typed), inventory.descriptions

    def distance(choice: tuple[str, str]) -> int | None:
        value, described = fold(choice[0]), fold(descriptions[choice[1]])
        tests = [value == wanted, value.startswith(wanted), wanted in value, wanted in described]
        return tests.index(True) if any(tests) else None

    ranked = [(rank, choice) for choice in choices if (rank := distance(choice)) is not None]
    return [choice for _, choice in sorted(ranked, key=lambda pair: pair[0])]
