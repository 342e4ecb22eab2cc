import numpy as np
import pytest
import torch

from elan_mouthgest.learning.encoder import MeshReader, mesh_of
from elan_mouthgest.vision.face import mouth_opening

pytest.importorskip("numba")


@pytest.fixture(scope="module")
def render(shared):
    from recipe import people, renders, rig

    head = rig.Rig(shared / "faces" / "rig")
    portrait = people.read_rgb(shared / "faces" / "portraits" / "001-neutral.jpg")
    skins = np.stack([people.skin_of(head, people.StillFrame(portrait))] * 2)
    return lambda count, seed: renders.stills(head, skins, count, np.random.default_rng(seed))


def test_renders_are_repeatable_and_show_their_shape(render):
    from recipe.renders import SHAPES

    first, again = render(3, 0), render(3, 0)
    assert np.array_equal(first.frames["picture"], again.frames["picture"])
    opening = mouth_opening(first.frames["shape"])
    wide, resting = (opening[first.labels == SHAPES.index(shape)].mean() for shape in ("MO08", "none"))
    assert wide > 2 * resting


def test_a_member_learns_shapes_that_carry_over_to_other_rendered_people(render):
    from recipe.encoder import Source, fit_member
    from recipe.renders import STILLS

    torch.manual_seed(0)
    taught, unseen, member = render(30, 1), render(8, 2), MeshReader(is_linear=True)
    source = Source(taught, np.arange(len(taught.labels)) // len(STILLS), groups=12)
    vote = fit_member(member, [source], 150, np.random.default_rng(0))
    answers = (member.eval()(mesh_of(unseen.frames)) @ vote.T).argmax(dim=1).numpy()
    assert (answers == unseen.labels).mean() > 0.3
