import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from eaf_builder import make_eaf, opened, replace_text, rows, suggest, suggestion

from elan_mouthgest import corpus
from elan_mouthgest.errors import MouthGestError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, links or limits")


def start(script, *arguments):
    prelude = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})\nfrom eaf_builder import *\n"
    )
    command = [sys.executable, "-c", prelude + script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_original_and_the_previous_state_are_kept(eaf):
    states = []
    for number in range(3):
        states.append(eaf.read_bytes())
        suggest(eaf, [suggestion(0, 100 + number)])
    assert names(eaf.parent) == ["story.eaf", "story.eaf.original.bak", "story.eaf.previous.bak"]
    assert Path(f"{eaf}.original.bak").read_bytes() == states[0]
    assert Path(f"{eaf}.previous.bak").read_bytes() == states[2]


@posix_only
def test_a_link_stays_a_link_and_permissions_stay(eaf, tmp_path):
    eaf.chmod(0o640)
    (tmp_path / "links").mkdir()
    link = tmp_path / "links" / "other name.eaf"
    link.symlink_to(eaf)
    assert corpus.find_inputs([link, eaf]) == [link]
    suggest(link, [suggestion(0, 9)])
    assert link.is_symlink() and rows(eaf, "MouthGesture_auto")
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("story*")} == {0o640}


def test_elans_lock_is_respected(eaf):
    eaf.with_name("~story.eaf.lock").touch()
    for action in (opened(eaf)[0].check_writable, lambda: suggest(eaf, [])):
        with pytest.raises(MouthGestError, match="open in ELAN"):
            action()


def test_an_outside_change_is_not_overwritten(eaf, tmp_path):
    document, _ = opened(eaf)
    document.edited()
    replace_text(eaf, "HAUS", "MAUS")
    for action in (document.save, lambda: document.save_as(eaf)):
        with pytest.raises(corpus.FileChangedError):
            action()
    document.save_as(tmp_path / "elsewhere" / "b.eaf")
    assert (rows(eaf, "Gloss")[0][2], rows(tmp_path / "elsewhere" / "b.eaf", "Gloss")[0][2]) == (
        "MAUS",
        "HAUS",
    )


@posix_only
def test_a_read_only_folder_is_reported_before_the_work(eaf):
    script = """
import os
document = corpus.open_document(sys.argv[1])
os.chdir(document.path.parent)
if os.geteuid() == 0:
    os.setuid(65534)
try:
    document.check_writable()
except Exception as error:
    print(type(error).__name__, error)
"""
    eaf.parent.chmod(0o555)
    message = start(script, eaf).communicate()[0]
    eaf.parent.chmod(0o755)
    assert message.startswith("MouthGestError") and "read-only" in message and "--output-dir" in message


@posix_only
def test_running_out_of_space_leaves_the_file_and_no_litter(eaf):
    script = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
try:
    suggest(sys.argv[1], [suggestion(0, 9)])
except Exception as error:
    print(type(error).__name__, error)
"""
    before = eaf.read_bytes()
    message = start(script, eaf).communicate()[0]
    assert message.startswith("MouthGestError") and "left as it was" in message
    assert eaf.read_bytes() == before and names(eaf.parent) == ["story.eaf"]


def test_runs_that_save_at_once_lose_nothing(eaf):
    script = """
print(flush=True), input()
for start in range(int(sys.argv[2]), 600, 30):
    while True:
        try:
            decide(sys.argv[1], "kim", [corpus.Decision(start, start + 10, "none", "kim")])
            break
        except corpus.FileChangedError:
            pass
"""
    writers = [start(script, eaf, first) for first in (0, 10, 20)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    for writer in writers:
        writer.communicate()
    assert [row[0] for row in rows(eaf, "MouthGesture")] == list(range(0, 600, 10))


def test_a_kill_while_saving_leaves_a_whole_file(tmp_path):
    eaf = make_eaf(tmp_path / "a.eaf", {"Gloss": [(n, n + 1, "X") for n in range(2000)]})
    original = eaf.read_bytes()
    script = """
document, _ = opened(sys.argv[1])
for number in range(10**6):
    document.root.set("AUTHOR", str(number))
    document.edited()
    document.save()
    if number == 0:
        print(flush=True)
"""
    moments = random.Random(1)
    for _ in range(8):
        with start(script, eaf) as writer:
            assert writer.stdout.readline()
            time.sleep(moments.uniform(0, 0.08))
            writer.kill()
        assert len(rows(eaf, "Gloss")) == 2000
    suggest(eaf, [suggestion(0, 9)])
    assert Path(f"{eaf}.original.bak").read_bytes() == original
    assert names(tmp_path) == ["a.eaf", "a.eaf.original.bak", "a.eaf.previous.bak"]
