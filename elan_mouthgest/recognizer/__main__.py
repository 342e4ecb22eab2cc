"""What the plugin's start script runs. Parameters come on standard input, and ELAN reads our lines."""

import sys
import unicodedata

from elan_mouthgest.corpus.exchange import read_parameters
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.recognizer.job import recognise


def say(text: str) -> None:
    """One line of ASCII, which ELAN reads alike in every platform's charset."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split()))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    print(plain.encode("ascii", "backslashreplace").decode(), flush=True)


def main() -> int:
    shown = -1

    def progress(share: float) -> None:
        nonlocal shown
        percent = min(99, int(100 * share))  # ELAN takes 1.0 as the end, and would load no result.
        if percent > shown:
            shown = percent
            say(f"PROGRESS: {percent / 100:.2f} Looking at the mouth")

    try:
        recognise(read_parameters(sys.stdin.buffer.read()), say, progress)
    except Exception as error:  # Whatever went wrong, ELAN must get its closing line.
        say(f"ERROR: {error}" if isinstance(error, MouthGestError) else f"ERROR: unexpected {error!r}")
        say("RESULT: FAILED.")
        return 1
    say("RESULT: DONE.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
