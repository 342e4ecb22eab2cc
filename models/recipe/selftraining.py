"""Labelling real frames with the model itself, so that it learns real mouths from what renders taught it."""

import numpy as np
import torch

from elan_mouthgest.inventory import HIDDEN, MOUTHING
from elan_mouthgest.learning.compact import CompactNetwork
from recipe.encoder import Source
from recipe.real import UNLABELLED, Recording
from recipe.renders import SHAPES

_SHARPEN = 1.6
_NEVER_SPOKEN = [SHAPES.index(shape) for shape in ("TO01/TO04", "LR05/CH01", "LC06", HIDDEN)]


@torch.no_grad()
def self_labelled(network: CompactNetwork, recordings: list[Recording], groups: int) -> Source:
    """Every frame and its worse views, with the shapes that the network sees in the original."""
    frames, targets, people = [], [], []
    for number, participant in enumerate(sorted({each.participant for each in recordings})):
        own = [each for each in recordings if each.participant == participant]
        vectors = [network.encoder.encode(each.frames) for each in own]
        rest = network.rest_offset(torch.cat(vectors))
        for recording, own_vectors in zip(own, vectors, strict=True):
            logits = network.encoder.shapes(own_vectors - rest)
            logits[np.ix_(_is_speech(recording), _NEVER_SPOKEN)] = -30
            guesses = (_SHARPEN * logits).softmax(dim=1).numpy()
            is_new = recording.views.labels == UNLABELLED
            shown = recording.sources[is_new]
            frames += [recording.views.frames[is_new], recording.frames[shown]]
            targets += [guesses[shown]] * 2
            people.append(np.full(2 * len(shown), number))
    everything = np.concatenate(frames, dtype=frames[0].dtype)
    return Source(everything, np.concatenate(targets), np.concatenate(people), groups, imbalance=0.5)


def _is_speech(recording: Recording) -> np.ndarray:
    is_speech = np.full(len(recording.frames), recording.participant.startswith("GRID"))
    for span, label in recording.spans:
        is_speech[recording.clip_index(span)[1:-1]] |= label == MOUTHING
    return is_speech
