"""One press of Start: the command's pipeline, between ELAN's parameters and ELAN's result files."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from elan_mouthgest.corpus import Document, open_document
from elan_mouthgest.corpus.exchange import curves_xml, signer_shown, spans_from_tiers, tiers_xml
from elan_mouthgest.errors import ChoiceError, MouthGestError
from elan_mouthgest.recognizer.offset import find_offset
from elan_mouthgest.records import Progress, Video, part_of
from elan_mouthgest.results.output import require_suffix, writing
from elan_mouthgest.settings import ANY_SIGNER, Settings
from elan_mouthgest.text import fold
from elan_mouthgest.yamlfile import validated


def recognise(parameters: Mapping[str, str], say: Callable[[str], None], progress: Progress) -> None:
    """The parameters are those of resources/plugin/mouthgest.cmdi. `say` adds a line to ELAN's report."""
    files = ("video", "gloss", "other_gloss", "mouth", "eaf", "tiers", "curves")
    paths = {name: Path(parameters[name]) for name in files if name in parameters}
    if "video" not in paths or not paths["video"].is_file():
        raise MouthGestError(
            f"The video {paths.get('video', '')} is not a file on this computer. Choose one."
        )
    if "tiers" not in paths:
        raise MouthGestError("No file for the suggestions was given. Name one under Output.")
    for output in {"tiers", "curves"} & paths.keys():
        require_suffix(paths[output], ".xml")
    settings = _settings(parameters)
    offset = find_offset(
        paths["video"], paths.get("eaf"), parameters.get("offset", ""), [paths["tiers"].parent]
    )
    say(f"Offset: {offset.ms} ms, {offset.source}")
    video = Video(paths["video"], offset.ms, settings.face.get(ANY_SIGNER))
    saved = open_document(offset.document) if offset.document else None
    gloss_files = [paths[name] for name in ("gloss", "other_gloss") if name in paths]
    spans, tag = spans_from_tiers(gloss_files, paths.get("mouth"), saved)
    if spans == []:
        raise MouthGestError(
            "The chosen tiers hold nothing to classify. Choose no tier to search the whole video."
        )
    tag = parameters.get("signer") or _agreed_tag(tag, saved, video)
    progress(0)

    # Loading these takes seconds, and a mistake in the parameters should not wait for them.
    from elan_mouthgest import pipeline
    from elan_mouthgest.learning.model import load_model
    from elan_mouthgest.vision.survey import require_one_face
    from elan_mouthgest.workers import default_jobs

    try:
        require_one_face(video)
    except ChoiceError as error:
        raise MouthGestError(
            f'{video.path.name} shows two people. Set "Which face" to left or right.'
        ) from error
    model = load_model(settings.model)
    share = 0.5 if "curves" in paths else 1
    suggestions, predictions = pipeline.suggest_spans(
        video, spans, model, settings.threshold, part_of(progress, 0, share), default_jobs()
    )
    _write(paths["tiers"], tiers_xml(suggestions, tag))
    searched = "a scan of the video" if spans is None else f"{len(spans)} spans"
    say(f"Suggestions: {len(suggestions)}, from {searched}.")
    for reason, count in Counter(each.skipped for each in predictions if each.skipped).items():
        say(f"Skipped {count}: {reason}.")
    if "curves" in paths:
        curves = pipeline.curves(video, model, part_of(progress, share, 1 - share))
        names = ("mouth_opening", "lip_width", "gesture_probability")
        series = {name: getattr(curves, name).tolist() for name in names}
        _write(paths["curves"], curves_xml(curves.times_ms.tolist(), series))


def _agreed_tag(tiers_tag: str, saved: Document | None, video: Video) -> str:
    """ELAN preselects the first video, so it is easy to start with another signer's."""
    shown = signer_shown(saved, video) if saved else None
    if shown and shown.tag and tiers_tag and fold(shown.tag) != fold(tiers_tag):
        raise MouthGestError(
            f"The tiers are {tiers_tag}'s, but {video.path.name} seems to show {shown.name}. "
            "Choose the other video, or type the signer to go on all the same."
        )
    return tiers_tag or (shown.tag if shown else "")


def _settings(parameters: Mapping[str, str]) -> Settings:
    given = {name: parameters[name] for name in ("model", "threshold", "face") if name in parameters}
    if given.get("face") == "only":
        del given["face"]
    if "threshold" in given:
        given["threshold"] = given["threshold"].replace(",", ".")
    return validated(Settings, given, "Parameters")


def _write(path: Path, data: bytes) -> None:
    with writing(path) as temporary:
        temporary.write_bytes(data)
