import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elan_mouthgest.corpus import Decision
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.records import Signer, Span, Suggestion, Video
from elan_mouthgest.review.grid import PAGE_SIZE, Grid
from elan_mouthgest.review.items import Change, Track
from elan_mouthgest.review.journal import History, Journal
from elan_mouthgest.review.keys import ACTIONS, class_keys, typed_choices
from elan_mouthgest.review.pace import Pace
from elan_mouthgest.review.player import Player
from elan_mouthgest.review.queue import Queue, Selection


def make_queue(count=6, record=lambda track, change: None):
    """Adjoining suggestions of 300 ms, and one more sign that has none."""
    signs = [Span(300 * index, 300 * index + 300, gloss=f"GRÜN{index}") for index in range(count + 1)]
    track = Track(Path("a.eaf"), Signer("A", "p1"), Video(Path("a.mp4")), signs)
    ranked = [((("MO08", "MO04")[index % 2], 0.9 - index / 1000),) for index in range(count)]
    track.offer([Suggestion(s.start_ms, s.end_ms, r) for s, r in zip(signs, ranked, strict=False)], "m")
    track.offer_signs(signs)
    queue = Queue(default_inventory(), "Mara", record)
    queue.add([track])
    return queue


def starts(queue):
    return [item.start_ms // 300 for item in queue.items]


def test_the_logic_needs_neither_qt_nor_torch():
    code = "import sys, elan_mouthgest.review.session; print({'PyQt5', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_skipped_items_come_round_again():
    queue = make_queue(3)
    queue.move(1)
    queue.accept()
    queue.accept()
    assert (queue.position, queue.decided_count) == (0, 2)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Selection(signs=True), [0, 1, 2, 3, 4, 5, 6]),
        (Selection(label="MO04"), [3, 5]),
        (Selection(gloss="gru\u0308n3"), [3]),
        (Selection(person="p2"), []),
        (Selection(file="b.eaf"), []),
        (Selection(state="open"), [2, 3, 4, 5]),
        (Selection(state="changed"), [1]),
        (Selection(state="unsure"), [0]),
        (Selection(order="least sure"), [5, 4, 3, 2, 1, 0]),
        (Selection(order="class"), [3, 5, 0, 2, 4, 1]),
        (Selection(order="least sure", label="MO04", blind=True), [0, 1, 2, 3, 4, 5]),
    ],
)
def test_filters_and_orders(selection, expected):
    queue = make_queue()
    queue.amend(unsure=True)
    queue.accept()
    queue.decide("none")
    queue.select(selection)
    assert starts(queue) == expected


def test_a_span_stretched_over_the_next_sign_decides_both():
    queue = make_queue()
    assert queue.set_edges(0, 600)
    queue.accept()
    assert (queue.position, queue.decided_count) == (2, 2)


def test_edges_stop_at_other_decisions_and_cannot_leave_the_item():
    queue = make_queue()
    queue.set_edges(0, 340)
    queue.accept()
    assert queue.draft.start_ms == 340
    assert queue.set_edges(100, 600) and queue.draft.start_ms == 340
    assert not queue.set_edges(590, 1200)


STEPS = st.lists(
    st.one_of(
        st.sampled_from([("accept",), ("clear",), ("undo",), ("redo",), ("move", 1), ("move", -1)]),
        st.tuples(st.just("decide"), st.sampled_from(["none", "LC06"])),
        st.tuples(st.just("stretch"), st.integers(-700, 300), st.integers(-300, 700)),
    ),
    min_size=10,
    max_size=60,
)


@given(STEPS)
def test_any_keys_leave_a_valid_tier_that_the_journal_and_undo_can_retrace(steps):
    history = History()
    queue = make_queue(record=lambda track, change: history.note(change))
    track = queue.tracks[0]
    for name, *values in steps:
        if name == "stretch":
            queue.set_edges(queue.draft.start_ms + values[0], queue.draft.end_ms + values[1])
        else:
            item = queue.current
            getattr(queue, name)(*values)
            assert name != "decide" or item.decision.label == values[0]
        assert all(0 <= each.start_ms < each.end_ms for each in track.decisions)
        assert all(one.end_ms <= other.start_ms for one, other in pairwise(track.decisions))
    made = list(track.decisions)
    assert set(history.standing) == set(made)
    undone = sum(1 for _ in iter(queue.undo, None))
    assert not list(track.decisions) and not queue.decided_count
    for _ in range(undone):
        queue.redo()
    assert list(track.decisions) == made


def test_the_grid_pages_through_a_class_and_puts_the_odd_ones_aside():
    queue = make_queue(2 * PAGE_SIZE + 6)
    grid = Grid(queue)
    grid.open("MO08")
    odd = grid.page[0]
    grid.toggle()
    assert (grid.accept(), len(grid.page), grid.accept(), grid.page) == (PAGE_SIZE - 1, 3, 3, [])
    assert grid.take_odd_ones() == [odd]
    assert grid.counts() == {"MO04": PAGE_SIZE + 3}


def test_a_torn_journal_line_costs_only_itself(tmp_path):
    journal = Journal(tmp_path / "a.eaf", "Mara")
    first, second = Decision(0, 5, "MO08", "Mara", comment="губы\u2028\n"), Decision(5, 9, "none", "Mara")
    journal.record("A", Change((first,)))
    saved_up_to = journal.position()
    with journal.path.open("ab") as file:
        file.write(b'\n{"signer": "A", "add": [{"sta')
    journal.record("A", Change((second,)))
    journal.mark_saved(saved_up_to)
    history = Journal(tmp_path / "a.eaf", " MARA").read()["A"]
    assert (list(history.standing), history.unsaved) == ([first, second], [Change((second,))])


def test_a_newer_journal_is_refused(tmp_path):
    journal = Journal(tmp_path / "a.eaf", "Mara")
    journal.path.parent.mkdir()
    journal.path.write_text('{"format": 2}')
    with pytest.raises(MouthGestError, match="newer"):
        journal.read()


@pytest.mark.parametrize("view", ["single", "grid"])
def test_no_key_has_two_meanings(view):
    keys = [key for each in ACTIONS.values() if each.scope in (view, "both", "window") for key in each.keys]
    keys += class_keys(default_inventory()).values()
    assert len(keys) == len(set(keys))


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "review.md").read_text(encoding="utf-8")
    assert [
        each.name for each in ACTIONS.values() if each.keys[0].replace("Return", "Enter") not in manual
    ] == []


@pytest.mark.parametrize(("typed", "first"), [(" lr02", "LR02"), ("lr0", "LR01"), ("tongue", "TO01/TO04")])
def test_typing_finds_codes_and_descriptions(typed, first):
    assert typed_choices(default_inventory(), typed)[0][0] == first


def test_pace_leaves_out_breaks():
    pace = Pace()
    for second in (0, 2, 4, 900, 902):
        pace.note(1, second)
    assert pace.describe(left=2700) == "30 a minute · 1 h 30 min to go"


def test_the_player_loops_slows_and_stops():
    player, times = Player(), list(range(100, 501, 40))
    player.cue(100, 500)
    player.restart()
    player.speed = 0.25
    player.advance(320)
    assert player.frame(times) == 2
    player.advance(4000)
    assert player.frame(times) == 0
    player.looping = False
    player.advance(4000)
    assert (player.frame(times), player.playing) == (10, False)
