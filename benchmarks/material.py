"""Videos and ELAN files for the benchmarks, made from the real footage and kept for the next run."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from pympi import Eaf

from elan_mouthgest import corpus
from elan_mouthgest.records import Span
from elan_mouthgest.settings import Settings

SHARED = Path(__file__).parents[2] / "shared"
MINUTE_MS = 60_000
_H264 = "-c:v libx264 -preset medium -crf 20 -pix_fmt yuv420p"


@dataclass(frozen=True)
class Form:
    suffix: str
    filters: str
    encoding: str


# The footage is smaller and slower than a studio's, so frames are blended in and sensor noise is added;
# without that, it would decode unrealistically fast. `720p50-clean` shows that case.
FORMS = {
    "720p50": Form(".mp4", "framerate=50,scale=960:720,pad=1280:720:160:0:gray,noise=alls=5:allf=t", _H264),
    "720p50-clean": Form(".mp4", "scale=960:720,pad=1280:720:160:0:gray,fps=50", _H264),
    "1080p25": Form(".mp4", "scale=1440:1080,pad=1920:1080:240:0:gray,noise=alls=5:allf=t", _H264),
    "mpeg1": Form(".mpg", "scale=384:288", "-c:v mpeg1video -b:v 1500k -bf 2 -g 12"),
}


def ffmpeg(*arguments: object) -> list[str]:
    return ["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)]


def video(folder: Path, form: str, seconds: int) -> Path:
    """One minute of real signing, encoded once and then repeated or cut to length."""
    kind = FORMS[form]
    minute, path = (folder / f"{form}-{length}s{kind.suffix}" for length in (60, seconds))
    if not minute.exists():
        source = SHARED / "corpus" / "train" / "elix3-1.mp4"
        _make(minute, "-i", source, "-t", 60, "-vf", f"{kind.filters},setsar=1", *kind.encoding.split())
    if not path.exists():
        _make(path, "-stream_loop", -1, "-fflags", "+genpts", "-i", minute, "-t", seconds, "-c", "copy")
    return path


def transcript(path: Path, film: Path, seconds: int) -> list[Span]:
    """An .eaf with signer B's times in DGS transcript 1414123, whose first ten minutes are repeated."""
    document = corpus.open_document(next((SHARED / "eaf" / "real").glob("*/1414123.eaf")))
    signer = corpus.find_signers(document, Settings())[1]
    eaf, written = Eaf(), {}
    eaf.add_linked_file(film.as_uri(), mimetype="video/*")
    for tier, mode in (("Gloss", "hand"), ("Mouth", "mouth")):
        spans = corpus.choose_spans(document, signer, mode) or []  # type: ignore[arg-type]
        written[tier] = [
            Span(start + span.start_ms, start + span.end_ms)
            for start in range(0, 1000 * seconds, 10 * MINUTE_MS)
            for span in spans
            if span.end_ms <= min(10 * MINUTE_MS, 1000 * seconds - start)
        ] or [Span(800, 1100), Span(1700, 2000)]
        eaf.add_tier(tier)
        for span in written[tier]:
            eaf.add_annotation(tier, span.start_ms, span.end_ms, "SIGN" if mode == "hand" else "[MG]")
    path.unlink(missing_ok=True)
    eaf.to_file(str(path))
    return written["Gloss"]


def _make(path: Path, *arguments: object) -> None:
    partial = path.with_stem("partial")
    subprocess.run(ffmpeg(*arguments, partial), check=True)
    partial.replace(path)
