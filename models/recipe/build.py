"""The steps from the training material to the default model."""

from collections import Counter
from functools import partial

import numpy as np
import torch

from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.learning.card import ModelCard
from elan_mouthgest.learning.compact import CLIP, REST_WEIGHT, CompactNetwork
from elan_mouthgest.learning.encoder import FrameEncoder, MeshReader, PixelReader
from elan_mouthgest.learning.model import Model
from elan_mouthgest.records import Span
from recipe.encoder import Source, fit_member
from recipe.head import LabelledClips, fit_head
from recipe.material import Material, Workshop
from recipe.real import PORTRAIT_VIEWS, Recording
from recipe.renders import LABELS, STILLS, joined

# Longer training fitted the renders better and real signers worse.
_STEPS: dict[type, int] = {PixelReader: 2400, MeshReader: 1200}
_RENDERED_GROUPS, _REAL_GROUPS, _PORTRAIT_GROUPS = 18, 5, 1
# These three were chosen on the tuning signers, as the model card says.
_PRIOR = (0.25, 0.34, 0.27, 0.07, 0.07)
_THRESHOLD = 0.45
_MARK_ODDS = 0.03


def build(material: Material, workshop: Workshop) -> Model:
    network = with_encoder(material, workshop)
    clips = [rendered_clips(network, material), real_clips(network, material.signing + material.speaking)]
    fit_head(network, clips, torch.tensor(_PRIOR))
    card = ModelCard(
        name="default",
        network="compact",
        inventory=default_inventory(),
        labels=LABELS,
        clip=CLIP,
        threshold=_THRESHOLD,
        mark_odds=_MARK_ODDS,
        training_data="Renders of ICT-FaceKit (MIT) coloured from the Face Research Lab London Set "
        "(CC BY 4.0); model-labelled clips by Elix (CC BY-SA 4.0) and Laura Jauvert (CC BY 3.0); "
        "the GRID corpus (CC BY 4.0).",
        participants=tuple(each.participant for each in material.signing),
        label_counts=Counter(label for each in material.signing for _, label in each.spans),
    )
    return Model(card, network)


def with_encoder(material: Material, workshop: Workshop) -> CompactNetwork:
    network = CompactNetwork(len(LABELS)).eval()
    encoder, votes = network.encoder, []
    for number, member in enumerate(encoder.members):
        state, vote = workshop.kept(f"member{number}", partial(trained_member, number, material))
        member.load_state_dict(state)
        votes.append(vote)
    with torch.no_grad():
        encoder.shapes.weight.copy_(torch.cat(votes, dim=1) / len(votes))
        network.usual_rest.copy_(encoder.encode(material.stills.frames[:: len(STILLS)]).mean(dim=0))
    return network


def trained_member(
    number: int, material: Material, rng: np.random.Generator
) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
    torch.manual_seed(int(rng.integers(2**31)))
    member, stills, portraits = FrameEncoder().members[number], material.stills, material.portraits
    recordings = material.signing + material.speaking
    views = joined([each.views for each in recordings])
    _, people = np.unique([each.participant for each in recordings], return_inverse=True)
    people = np.repeat(people, [len(each.views.labels) for each in recordings])
    sources = [
        Source(stills, np.arange(len(stills.labels)) // len(STILLS), _RENDERED_GROUPS),
        Source(views, people, _REAL_GROUPS),
        Source(portraits, np.arange(len(portraits.labels)) // (2 * PORTRAIT_VIEWS), _PORTRAIT_GROUPS, 1),
    ]
    vote = fit_member(member, sources, _STEPS[type(member)], rng)
    return member.state_dict(), vote


@torch.no_grad()
def rendered_clips(network: CompactNetwork, material: Material) -> LabelledClips:
    frames = material.clips.frames
    vectors = network.encoder.encode(frames.ravel()).unflatten(0, frames.shape)
    rest = REST_WEIGHT * (vectors[:, :1] - network.usual_rest)
    return LabelledClips(vectors[:, 1:] - rest, torch.from_numpy(material.clips.labels), 1.0)


@torch.no_grad()
def real_clips(network: CompactNetwork, recordings: list[Recording]) -> LabelledClips:
    """Each labelled span, also a little early and late."""
    clips, labels = [], []
    for recording in (each for each in recordings if each.spans):
        vectors = network.encoder.encode(recording.frames)
        vectors = vectors - network.rest_offset(vectors)
        for span, label in recording.spans:
            for shift in (-60, 0, 60):
                clips.append(vectors[recording.clip_index(Span(span.start_ms + shift, span.end_ms + shift))])
                labels.append(LABELS.index(label))
    return LabelledClips(torch.stack(clips), torch.tensor(labels), 1.0)
