"""The steps from the training material to the default model."""

from collections import Counter
from functools import partial

import numpy as np
import torch

from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.learning.card import ModelCard
from elan_mouthgest.learning.compact import CLIP, REST_WEIGHT, CompactNetwork
from elan_mouthgest.learning.model import Model
from elan_mouthgest.records import Span
from recipe.encoder import Source, fit_mesh_branch, fit_pixel_branch, one_hot
from recipe.head import LabelledClips, fit_head
from recipe.material import Material, Workshop
from recipe.real import PORTRAIT_VIEWS, UNLABELLED, Recording
from recipe.renders import LABELS, STILLS, joined
from recipe.selftraining import self_labelled

# Per round: steps of the pixel and mesh branches, then each batch's groups of rendered, labelled,
# portrait and self-labelled frames.
_ROUNDS = ((3000, 2500, (19, 4, 1, 0)), (5000, 3000, (15, 3, 1, 6)))
# These three were chosen on the tuning signers, as the model card says.
_PRIOR = (0.45, 0.25, 0.2, 0.05, 0.05)
_THRESHOLD = 0.5
_MARK_ODDS = 0.05


def build(material: Material, workshop: Workshop) -> Model:
    torch.manual_seed(workshop.seed)
    network = CompactNetwork(len(LABELS)).eval()
    for number, plan in enumerate(_ROUNDS):
        state = workshop.kept(f"round{number}", partial(_trained, network, material, *plan))
        network.load_state_dict(state)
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


def _trained(
    network: CompactNetwork,
    material: Material,
    pixel_steps: int,
    mesh_steps: int,
    groups: tuple[int, ...],
    rng: np.random.Generator,
) -> dict[str, torch.Tensor]:
    torch.manual_seed(int(rng.integers(2**31)))
    stills, portraits = material.stills, material.portraits
    views = joined([each.views for each in material.signing])
    signers = np.repeat(range(len(material.signing)), [len(each.sources) for each in material.signing])
    known = views.labels != UNLABELLED
    sitters = np.arange(len(portraits.labels)) // (2 * PORTRAIT_VIEWS)
    sources = [
        Source(
            stills.frames, one_hot(stills.labels), np.arange(len(stills.labels)) // len(STILLS), groups[0]
        ),
        Source(views.frames[known], one_hot(views.labels[known]), signers[known], groups[1]),
        Source(portraits.frames, one_hot(portraits.labels), sitters, groups[2], imbalance=1),
    ]
    if groups[3]:
        sources.append(self_labelled(network, material.signing + material.speaking, groups[3]))
    fit_mesh_branch(network.encoder, sources, mesh_steps, rng)
    fit_pixel_branch(network.encoder, sources, pixel_steps, rng)
    with torch.no_grad():
        network.usual_rest.copy_(network.encoder.encode(stills.frames[:: len(STILLS)]).mean(dim=0))
    return network.state_dict()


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
