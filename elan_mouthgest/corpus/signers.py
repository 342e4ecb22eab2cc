"""Who signs in a document, and on which tiers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from elan_mouthgest.corpus.conventions import Convention, built_in, load_conventions, name_key, split_tag
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.ownership import find_entry, is_ours, plugin_tag
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.records import Signer
from elan_mouthgest.settings import ANY_SIGNER, Settings
from elan_mouthgest.text import fold

T = TypeVar("T")


@dataclass(frozen=True)
class _Tier:
    name: str
    bare: str
    tag: str
    participant: str
    is_gloss: bool
    chosen: bool


def find_signers(document: Document, settings: Settings) -> list[Signer]:
    """At least one: a file without known tiers has a signer whose video can be scanned."""
    conventions = load_conventions(settings.conventions)
    known = {*settings.video, *settings.face}
    readings = {
        name: split_tag(name, {*known, document.participant(name)})
        for name in document.tier_names
        if not is_ours(document, name)
    }
    bare_names = {bare for options in readings.values() for bare, _ in options}
    convention = _matching(conventions, bare_names)
    gloss_names = [name_key(name) for name in convention.gloss_tiers]
    mouth_names = [*convention.mouth_roles, *conventions[-1].mouth_roles]
    untagged = {name_key(name) for each in conventions for name in (*each.gloss_tiers, *each.mouth_roles)}
    glosses = _chosen(document, settings.gloss_tier, True, known, untagged)
    mouths = _chosen(document, settings.mouth_tier, False, known, untagged)
    for tier in (*glosses, *mouths):
        readings.pop(tier.name, None)
    glosses = glosses or _recognised(document, readings, gloss_names, True)
    mouths = mouths or _recognised(document, readings, mouth_names, False)
    groups = _by_signer(document, glosses + mouths)
    if settings.gloss_tier or settings.mouth_tier:
        signers = [_signer(group, convention) for group in groups if any(tier.chosen for tier in group)]
    else:
        signers = [_signer(group, convention) for group in groups]
        signers = _with_recorded(document, signers)
    signers = sorted(signers or _without_tiers(document, known), key=lambda signer: fold(signer.tag))
    _require_tiers(document, signers, settings)
    document.conventions[convention.name] = convention
    return signers


def convention_of(document: Document, signer: Signer) -> Convention:
    return document.conventions.get(signer.convention) or next(
        (each for each in built_in() if each.name == signer.convention), built_in()[-1]
    )


def for_signer(values: Mapping[str, T], signer: Signer) -> T | None:
    """The value of a setting that may be given per signer, by tag or by participant."""
    by_key = {fold(key): value for key, value in values.items()}
    keys = [fold(name) for name in (signer.tag, signer.participant) if name] + [ANY_SIGNER]
    return next((by_key[key] for key in keys if key in by_key), None)


def label_tier(document: Document, signer: Signer, name: str) -> str | None:
    """The tier called `name`, with or without a tag, that is this signer's."""
    own = {fold(each) for each in (signer.tag, signer.participant) if each}
    own |= {each.replace(" ", "_") for each in own}
    for tier in document.tier_names:
        if any(bare == name_key(name) and fold(tag) in own for bare, tag in split_tag(tier, own)):
            return tier
    found = document.find_tier(name)
    if found is None or found in (*signer.gloss_tiers, *signer.mouth_tiers):
        return found
    tags = {fold(tag) for _, tag in split_tag(found, own)[1:]}
    participant = fold(document.participant(found))
    if tags & own:
        return found
    others = [other for other in find_signers(document, Settings()) if fold(other.tag) != fold(signer.tag)]
    if tags & {fold(other.tag) for other in others}:
        return None
    if participant in own or not others:
        return found
    if participant:
        return None
    raise MouthGestError(
        f'{document.source}: the tier "{found}" does not say which signer it belongs to. '
        f'Set its participant in ELAN, or rename it, for example to "{found}_{signer.tag}".'
    )


def _matching(conventions: Sequence[Convention], bare_names: set[str]) -> Convention:
    """Gloss tiers decide. Without any, a mouth tier does, unless its name is an ordinary one."""
    ordinary = conventions[-1]
    by_gloss = (each for each in conventions if bare_names & set(map(name_key, each.gloss_tiers)))
    telling = bare_names - ordinary.mouth_roles.keys()
    return next(by_gloss, None) or next(
        (each for each in conventions if telling & set(each.mouth_roles)), ordinary
    )


def _chosen(
    document: Document,
    names: Sequence[str],
    is_gloss: bool,
    known: Collection[str],
    untagged: Collection[str],
) -> list[_Tier]:
    """The tiers that the user named. A name without a tag stands for each signer's tier of that name."""
    tiers = {}
    for name in names:
        exact = document.find_tier(name)
        found = False
        for tier in [exact] if exact else document.tier_names:
            participant = document.participant(tier)
            options = split_tag(tier, {*known, participant})
            if exact:
                # "Hand1" and "Hand2" are more often two hands than two signers.
                tagged = [each for each in options[1:] if each[0] in untagged or name_key(tier) != fold(tier)]
                options = [each for each in options if each[0] in untagged] or tagged or options
            else:
                options = [each for each in options if each[0] == name_key(name)]
            if options:
                tiers[tier], found = _Tier(tier, *options[0], participant, is_gloss, chosen=True), True
        if not found:
            raise document.no_such_tier(name, f"Choose one with --{'gloss' if is_gloss else 'mouth'}-tier.")
    return list(tiers.values())


def _recognised(
    document: Document, readings: Mapping[str, list[tuple[str, str]]], names: list[str], is_gloss: bool
) -> list[_Tier]:
    """In the convention's order, which puts the dominant hand first."""
    tiers = []
    for tier, options in readings.items():
        if match := next((option for option in options if option[0] in names), None):
            tiers.append(_Tier(tier, *match, document.participant(tier), is_gloss, chosen=False))
    return sorted(tiers, key=lambda tier: names.index(tier.bare))


def _by_signer(document: Document, tiers: list[_Tier]) -> list[list[_Tier]]:
    """By tag, since one signer's tiers may name different participants; failing that, by participant."""
    groups: dict[str, list[_Tier]] = {}
    for tier in tiers:
        if tier.tag:
            groups.setdefault(fold(tier.tag), []).append(tier)
    for tier in tiers:
        if not tier.tag and (name := fold(tier.participant)):
            same = (key for key, group in groups.items() if fold(group[0].participant) == name)
            groups.setdefault(next(same, name), []).append(tier)
    nameless = [tier for tier in tiers if not tier.tag and not tier.participant]
    repeated = {tier.bare for tier in nameless} & {tier.bare for group in groups.values() for tier in group}
    if len(groups) == 1 and not repeated:
        return [[*groups.popitem()[1], *nameless]]
    if len(groups) <= 1:
        return [group for group in (nameless, *groups.values()) if group]
    if chosen := [tier for tier in nameless if tier.chosen]:
        raise MouthGestError(
            f'{document.source} has several signers, and the tier "{chosen[0].name}" does not say '
            "whose it is. Set its participant in ELAN."
        )
    return list(groups.values())


def _signer(group: list[_Tier], convention: Convention) -> Signer:
    ordered = sorted(group, key=lambda tier: not tier.is_gloss)
    participant = next((tier.participant for tier in ordered if tier.participant), "")
    return Signer(
        tag=next((tier.tag for tier in ordered if tier.tag), participant),
        participant=participant,
        gloss_tiers=tuple(tier.name for tier in ordered if tier.is_gloss),
        mouth_tiers=tuple(tier.name for tier in ordered if not tier.is_gloss),
        convention=convention.name,
    )


def _with_recorded(document: Document, found: list[Signer]) -> list[Signer]:
    """Add the tiers and signers that only an earlier run's options revealed, so they need no repeating."""
    signers = list(found)
    entries = [find_entry(document, signer) for signer in found]
    for entry in document.ledger.signers:
        gloss_tiers = tuple(tier for tier in entry.gloss_tiers if tier in document.timeline.tiers)
        mouth_tiers = tuple(tier for tier in entry.mouth_tiers if tier in document.timeline.tiers)
        place = next((place for place, each in enumerate(entries) if each is entry), None)
        if place is not None:
            signer = found[place]
            signers[place] = replace(
                signer,
                gloss_tiers=signer.gloss_tiers or gloss_tiers,
                mouth_tiers=signer.mouth_tiers or mouth_tiers,
            )
        elif gloss_tiers or mouth_tiers or not found:
            signers.append(Signer(entry.tag, entry.participant, gloss_tiers, mouth_tiers, entry.convention))
    return signers


def _without_tiers(document: Document, known: Collection[str]) -> list[Signer]:
    participants = {document.participant(tier) for tier in document.tier_names} - {""}
    participant = participants.pop() if len(participants) == 1 else ""
    tags = {tag for tag in (known if any(known) else map(plugin_tag, document.tier_names)) if tag}
    if participant and len(tags) <= 1:
        return [Signer(tags.pop() if any(known) else participant, participant)]
    return [Signer(tag) for tag in tags] or [Signer("")]


def _require_tiers(document: Document, signers: list[Signer], settings: Settings) -> None:
    kind = {"hand": "gloss", "mouth": "mouth"}.get(settings.spans)
    if kind and not any(each.gloss_tiers if kind == "gloss" else each.mouth_tiers for each in signers):
        raise MouthGestError(
            f"{document.source} has no {kind} tier with a known name. Its tiers are: "
            f"{', '.join(document.tier_names) or 'none'}. Choose one with --{kind}-tier, or use --spans scan."
        )
