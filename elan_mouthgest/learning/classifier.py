"""Taking a model's linear classifier out as plain arrays, and putting another in its place."""

from copy import deepcopy

import torch

from elan_mouthgest.learning.card import ModelCard
from elan_mouthgest.learning.head import Head
from elan_mouthgest.learning.model import Model


def head_of(model: Model) -> Head:
    classifier = model.network.classifier
    return Head(classifier.weight.detach().cpu().numpy(), classifier.bias.detach().cpu().numpy())


def with_head(model: Model, head: Head, card: ModelCard) -> Model:
    network = deepcopy(model.network).cpu()
    network.classifier = torch.nn.Linear(head.weights.shape[1], len(head.weights))
    network.classifier.load_state_dict(
        {"weight": torch.tensor(head.weights), "bias": torch.tensor(head.bias)}
    )
    return Model(card, network)
