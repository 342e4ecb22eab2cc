"""What tier names mean in different corpora."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from elan_mouthgest.locations import RESOURCES
from elan_mouthgest.text import fold
from elan_mouthgest.yamlfile import Record, read_yaml

MouthRole = Literal["mixed", "gestures", "mouthings"]

_SEPARATORS = r"[\s_.@:()\[\]-]+"
# A letter (but not a hand), a number, or both: A, 2, S1, i1, Signer 2.
_TAG = r"(?:signer|participant)[ _-]?(?:[a-z]|\d{1,4})|[a-z]{0,2}\d{1,4}|[a-km-qs-z]"


class Convention(Record):
    """`mouth_tiers` hold gestures and mouthings alike; `gesture_marks` tell which values are gestures."""

    name: str
    gloss_tiers: tuple[str, ...] = ()
    mouth_tiers: tuple[str, ...] = ()
    gesture_tiers: tuple[str, ...] = ()
    mouthing_tiers: tuple[str, ...] = ()
    gesture_marks: tuple[str, ...] = ()
    mouth_complete: bool = False
    videos: dict[str, str] = Field(default_factory=dict)

    @property
    def mouth_roles(self) -> dict[str, MouthRole]:
        groups: dict[MouthRole, tuple[str, ...]] = {
            "mixed": self.mouth_tiers,
            "gestures": self.gesture_tiers,
            "mouthings": self.mouthing_tiers,
        }
        return {name_key(name): role for role, names in groups.items() for name in names}


class _ConventionFile(Record):
    conventions: tuple[Convention, ...]


@cache
def built_in() -> tuple[Convention, ...]:
    return read_yaml(RESOURCES / "conventions.yaml", _ConventionFile).conventions


def load_conventions(own: Path | None) -> tuple[Convention, ...]:
    return (read_yaml(own, _ConventionFile).conventions if own else ()) + built_in()


def name_key(name: str) -> str:
    return re.sub(_SEPARATORS, "", fold(name))


def split_tag(tier: str, known: Collection[str] = ()) -> list[tuple[str, str]]:
    """The ways to read a tier's name as (key of the bare name, signer's tag), the untagged one first."""
    name = unicodedata.normalize("NFC", tier).strip()
    names = (
        re.escape(unicodedata.normalize("NFC", each)) for each in sorted(known, key=len, reverse=True) if each
    )
    tag = "|".join([*names, _TAG])
    forms = (
        rf"(?P<bare>.+?){_SEPARATORS}(?P<tag>{tag})[)\]]?",
        r"(?P<bare>.+)@(?P<tag>.+)",
        rf"(?P<tag>{tag}){_SEPARATORS}(?P<bare>.+)",
        r"(?P<tag>\d)(?P<bare>\D.+)",
        r"(?P<bare>.{3,}?)(?P<tag>\d)",
    )
    matches = (re.fullmatch(form, name[:200], re.IGNORECASE) for form in forms)
    return [(name_key(name), ""), *((name_key(match["bare"]), match["tag"]) for match in matches if match)]
