from hypothesis import given
from hypothesis import strategies as st

from elan_mouthgest.corpus import Intervals, overlap_ms
from elan_mouthgest.records import Span

spans = st.builds(lambda start, length: Span(start, start + length), st.integers(0, 60), st.integers(1, 40))


@given(st.lists(spans), spans)
def test_look_up_agrees_with_trying_every_item(items, span):
    index = Intervals(items)
    assert index.overlapping(span) == sorted(item for item in items if overlap_ms(item, span))
    if part := index.free_part(span):
        assert not index.overlapping(Span(*part))
        assert 2 * overlap_ms(Span(*part), span) > span.end_ms - span.start_ms
