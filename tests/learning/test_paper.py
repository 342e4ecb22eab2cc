import ast
import os

import numpy as np
import pytest
import torch
from torch import nn

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.learning import epochs
from elan_mouthgest.learning.epochs import Runner, Schedule, fit
from elan_mouthgest.learning.paper import PaperNetwork
from elan_mouthgest.learning.paper_training import PaperTrainer, crop_and_flip
from elan_mouthgest.learning.pretrained import from_resnet, starting_network
from elan_mouthgest.learning.recipe import Recipe

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def network():
    return PaperNetwork(3).eval()


@pytest.fixture(scope="module")
def lrw(shared):
    lines = (shared / "lrw-checkpoint-keys.tsv").read_text().splitlines()
    shapes = dict(line.split("\t") for line in lines)
    return {name: torch.rand(ast.literal_eval(shape)) for name, shape in shapes.items()}


def test_an_lrw_checkpoint_fills_every_tensor_but_the_classifier(lrw, tmp_path):
    torch.save(lrw, tmp_path / "lrw.pt", _use_new_zipfile_serialization=False)
    state = starting_network(10, tmp_path / "lrw.pt").state_dict()
    own = {name for name in state if name not in lrw and not name.endswith("num_batches_tracked")}
    assert own == {"mean", "deviation", "classifier.weight", "classifier.bias"}
    assert all(name.startswith(("backend_conv", "gru.fc")) for name in lrw.keys() - state.keys())
    assert all(torch.equal(state[name], lrw[name]) for name in lrw.keys() & state.keys())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gru.gru.bias_hh_l1": None}, "lacks 1 of .* gru.gru.bias_hh_l1"),
        ({"resnet34.fc.bias": torch.zeros(3)}, r"resnet34.fc.bias has the shape \(3,\), not \(256,\)"),
        ({"resnet34.fc.bias": torch.full((256,), torch.nan)}, "not numbers"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(network, tmp_path, change, message):
    tensors = {f"module.{name}": tensor for name, tensor in (network.state_dict() | change).items()}
    torch.save({"state_dict": tensors}, tmp_path / "lrw.pt")
    with pytest.raises(MouthGestError, match=message):
        starting_network(10, tmp_path / "lrw.pt")


def test_a_checkpoint_cannot_run_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save({"weights": MakesFolder()}, tmp_path / "lrw.pt")
    with pytest.raises(MouthGestError, match="could run code"):
        starting_network(10, tmp_path / "lrw.pt")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"<html>Sign in</html>"])
def test_a_file_that_is_no_checkpoint_is_named(tmp_path, content):
    (tmp_path / "lrw.pt").write_bytes(content)
    with pytest.raises(MouthGestError, match=r"lrw\.pt"):
        starting_network(10, tmp_path / "lrw.pt")


def test_imagenet_filters_see_a_grey_frame_as_they_would_in_colour():
    filters, clip = torch.randn(64, 3, 7, 7), torch.randn(1, 1, 5, 20, 20)
    tensors = from_resnet({"conv1.weight": filters, "bn1.bias": 1, "layer1.0.bn1.bias": 2})
    ours = nn.functional.conv3d(clip, tensors["frontend3D.0.weight"])[:, :, 0]
    assert torch.allclose(ours, nn.functional.conv2d(clip[:, :, 2].expand(1, 3, 20, 20), filters), atol=1e-3)
    assert (tensors["frontend3D.1.bias"], tensors["resnet34.layer1.0.bn1.bias"]) == (1, 2)


def test_the_trunk_reads_the_top_left_of_its_last_map(network):
    maps = []
    with network.resnet34.layer4.register_forward_hook(lambda _m, _i, out: maps.append(out)), torch.no_grad():
        vectors = network.trunk(torch.randint(256, (1, 3, 96, 96), dtype=torch.uint8))
    assert maps[0].shape == (3, 512, 3, 3)
    assert torch.allclose(vectors[0], maps[0][..., :2, :2].mean(dim=(2, 3)), atol=1e-6)


def test_crops_and_flips_vary_between_clips_but_not_within_one():
    ramp = np.broadcast_to(np.arange(96, dtype=np.uint8), (200, 2, 96, 96))
    cut = crop_and_flip(ramp, np.random.default_rng(0))
    assert cut.shape == (200, 2, 88, 88) and np.array_equal(cut[:, 0], cut[:, 1])
    assert set(cut[:, 0, 0, 0]) == {*range(9), *range(87, 96)}


def mouths(count, seed):
    """Noisy clips of a dark mouth that is a slit, or wide open."""
    clips = np.random.default_rng(seed).integers(140, 180, (count, 3, 96, 96), np.uint8)
    clips[0::2, :, 45:51, 20:76] = clips[1::2, :, 24:72, 30:66] = 20
    return clips, np.arange(count) % 2


@pytest.mark.parametrize("frozen", [False, True])
def test_the_network_learns_a_small_set(frozen):
    (clips, targets), (unseen, expected) = mouths(4, 0), mouths(4, 1)
    trainer = PaperTrainer(
        Recipe(frames=3, epochs=16 if frozen else 8, batch_size=4, freeze_trunk=frozen), CPU
    )
    trainer.normalise_by(clips)
    trained, _ = trainer.train(trainer.inputs(clips), targets, 3, np.arange(4))
    with torch.no_grad():
        assert trained(torch.from_numpy(unseen)).argmax(dim=1).tolist() == expected.tolist()
    assert (trained.mean.item(), trained.deviation.item()) == pytest.approx(
        (clips.mean() / 255, clips.std() / 255)
    )
    first = starting_network(1, "scratch").frontend3D[0].weight
    assert torch.equal(trained.frontend3D[0].weight, first) == frozen


class SmallMemory(nn.Conv2d):
    """Fails as a GPU does when it is given more than `limit` rows."""

    def __init__(self, limit=100):
        torch.manual_seed(0)
        super().__init__(3, 2, 2)
        self.to(memory_format=torch.channels_last)
        self.limit = limit

    def forward(self, rows):
        if len(rows) > self.limit:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB")
        return super().forward(rows.reshape(-1, 3, 2, 2)).flatten(1)


def fitted(layer, **more):
    inputs = np.random.default_rng(0).normal(size=(32, 12)).astype(np.float32)
    runner, rows = Runner(CPU, False, 16), np.arange(32)
    targets = (inputs[:, 0] > 0).astype(np.int64)
    return fit(
        layer,
        inputs,
        targets,
        rows,
        Schedule(6, 16, 0.1),
        runner,
        lambda: runner.apply(layer, inputs, rows),
        **more,
    )


def test_a_small_memory_gives_the_same_result_in_smaller_chunks():
    assert np.allclose(fitted(SmallMemory(3)), fitted(SmallMemory()), atol=1e-4)
    with pytest.raises(MouthGestError, match="--device cpu"):
        fitted(SmallMemory(0))


def test_an_interrupted_run_carries_on_to_the_same_end(tmp_path, monkeypatch):
    monkeypatch.setattr(epochs, "SAVE_EVERY_S", 0)

    def interrupt(share):
        if share > 0.55:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(SmallMemory(), state_path=tmp_path / "state", progress=interrupt)
    shares = []
    resumed = fitted(SmallMemory(), state_path=tmp_path / "state", progress=shares.append)
    assert shares[0] == 0.5
    assert np.array_equal(resumed, fitted(SmallMemory()))
    (tmp_path / "state").write_bytes(b"cut short")
    with pytest.raises(MouthGestError, match="damaged"):
        fitted(SmallMemory(), state_path=tmp_path / "state")
