"""The mouth shapes that renders show, as ranges of the rig's expression weights."""

import numpy as np

from elan_mouthgest.inventory import NONE, OTHER
from recipe.rig import Pose

Ranges = dict[str, tuple[float, float]]
SPEECH = "speech"
"""Parted lips in none of the classes' shapes, as in much of speaking."""


def _r(**ranges: tuple[float, float]) -> Ranges:
    return ranges


# Each shape has several variants, because people make one gesture in different ways.
# fmt: off
VARIANTS: dict[str, list[Ranges]] = {
    "MO04": [
        _r(mouthStretch=(.2, .9), mouthUpperUp=(.2, .8), mouthLowerDown=(.3, .9), jawOpen=(0, .05)),
        _r(mouthStretch=(.1, .5), mouthUpperUp=(.15, .6), mouthLowerDown=(.35, .9), mouthSmile=(.1, .45),
           jawOpen=(0, .08)),
        _r(mouthStretch=(.2, .8), mouthUpperUp=(0, .25), mouthLowerDown=(.4, .9), jawOpen=(0, .1),
           mouthDimple=(0, .5), mouthSmile=(0, .35), jawForward=(0, .6)),
        _r(mouthStretch=(.1, .5), mouthUpperUp=(.4, .9), mouthLowerDown=(.2, .6), noseSneer=(0, .5)),
    ],
    "MO07/LR03": [
        _r(jawOpen=(.18, .5), mouthPucker=(.45, 1), mouthFunnel=(.1, .55)),
        _r(jawOpen=(.2, .45), mouthPucker=(.35, 1), mouthFunnel=(0, .25), mouthClose=(0, .1)),
        _r(jawOpen=(.14, .26), mouthPucker=(.45, 1.1), mouthFunnel=(.05, .4), cheekPuff=(-.1, .25)),
        _r(jawOpen=(.24, .5), mouthPucker=(.3, .8), mouthFunnel=(.15, .5), mouthClose=(.08, .2),
           tongueUp=(0, .8)),
    ],
    "MO08": [
        _r(jawOpen=(.34, .9), tongueUp=(0, .8), tongueOut=(0, .2)),
        _r(jawOpen=(.26, .6), mouthUpperUp=(0, .6), mouthLowerDown=(.1, .6), mouthStretch=(0, .5),
           mouthSmile=(0, .4), tongueUp=(.2, 1), tongueOut=(0, .2)),
        _r(jawOpen=(.28, .5), mouthLowerDown=(0, .5), tongueUp=(.3, 1), tongueOut=(.05, .25),
           tongueWide=(0, 1)),
    ],
    "LR01": [
        _r(mouthFunnel=(.55, 1.1), mouthPucker=(0, .5), mouthUpperUp=(0, .3)),
        _r(mouthFunnel=(.35, .8), mouthPucker=(.3, .8), mouthUpperUp=(.1, .5), mouthLowerDown=(.05, .4),
           mouthShrugUpper=(0, .4), jawOpen=(0, .07)),
        _r(mouthFunnel=(.35, .65), mouthPucker=(.2, .7), mouthLowerDown=(0, .25), jawOpen=(0, .06)),
    ],
    "LR02/LR10": [
        _r(mouthPucker=(.5, 1.2), mouthShrugLower=(0, .4)),
        _r(mouthPucker=(.45, 1.1), mouthFunnel=(0, .2), jawOpen=(0, .07), cheekPuff=(0, .35)),
        _r(mouthPucker=(.35, .9), mouthPress=(0, .5), mouthShrugLower=(.1, .6), mouthShrugUpper=(0, .4),
           cheekPuff=(0, .3)),
        _r(mouthPucker=(.4, .9), jawOpen=(.05, .2), mouthClose=(.08, .16), cheekPuff=(-.2, .15)),
    ],
    "LR05/CH01": [
        _r(cheekPuff=(.9, 1.6), mouthPucker=(0, .7), mouthFunnel=(0, .35)),
        _r(cheekPuff=(.75, 1.4), mouthPucker=(.3, .9), mouthFunnel=(.15, .4), jawOpen=(0, .1)),
        _r(cheekPuff=(.9, 1.7), mouthPress=(0, .5), mouthPucker=(0, .4)),
    ],
    "LC04/LC05": [
        _r(mouthRollLower=(.4, 1), mouthRollUpper=(.4, 1), mouthPress=(.2, .9), mouthDimple=(.1, .8)),
        _r(mouthRollLower=(.2, .6), mouthRollUpper=(.2, .6), mouthPress=(.3, 1), mouthDimple=(.3, 1),
           mouthStretch=(0, .3), mouthSmile=(0, .2)),
        _r(mouthRollLower=(.4, 1), mouthRollUpper=(.4, 1), mouthShrugLower=(0, .4), mouthPress=(0, .5)),
        _r(mouthRollLower=(.25, .6), mouthRollUpper=(.25, .6), mouthStretch=(.1, .4), mouthPress=(.2, .7),
           mouthShrugLower=(.1, .4), mouthDimple=(0, .5)),
    ],
    "LC06": [
        _r(mouthFrown=(.55, 1.3), mouthShrugLower=(.2, 1)),
        _r(mouthFrown=(.5, 1.2), mouthShrugLower=(.3, 1), mouthPress=(0, .6), mouthRollUpper=(0, .3),
           mouthStretch=(0, .3), noseSneer=(0, .3)),
    ],
    "TO01/TO04": [
        _r(jawOpen=(.2, .55), tongueOut=(.75, 1.1), mouthUpperUp=(0, .3)),
        _r(jawOpen=(.14, .3), tongueOut=(.68, .95), mouthStretch=(0, .3), mouthPucker=(0, .3)),
        _r(jawOpen=(.25, .45), tongueOut=(.58, .75), tongueWide=(.3, 1), mouthUpperUp=(0, .4)),
    ],
    "TE03": [
        _r(mouthRollLower=(.55, 1), mouthUpperUp=(.35, .8), jawOpen=(.03, .12)),
        _r(mouthRollLower=(.6, 1.1), mouthUpperUp=(.25, .6), mouthShrugUpper=(.1, .6), jawOpen=(.05, .13),
           cheekPuff=(0, .3), jawForward=(-.4, 0)),
    ],
    NONE: [
        _r(),
        _r(mouthSmile=(0, .18)),
        _r(jawOpen=(0, .05), mouthLowerDown=(0, .08)),
    ],
    OTHER: [
        _r(mouthSmile=(.5, 1), cheekRaiser=(0, .6), mouthDimple=(0, .3)),
        _r(mouthSmile=(.7, 1.1), cheekRaiser=(.2, .8), mouthUpperUp=(.1, .5), mouthLowerDown=(0, .2),
           jawOpen=(0, .14)),
    ],
    SPEECH: [
        _r(jawOpen=(.09, .22), mouthLowerDown=(0, .25), mouthUpperUp=(0, .2), tongueUp=(0, 1),
           tongueOut=(0, .28)),
        _r(jawOpen=(.08, .2), mouthFunnel=(0, .2), mouthPucker=(0, .2), tongueUp=(0, 1), tongueOut=(0, .28)),
        _r(jawOpen=(.11, .22), mouthStretch=(0, .25), mouthSmile=(0, .25), mouthLowerDown=(0, .25),
           tongueUp=(0, 1), tongueOut=(0, .28)),
    ],
}
# fmt: on
_UPPER_FACE = ("browDown", "browInnerUp", "eyeSquint", "eyeBlink")
_LOPSIDED = ("mouthStretch", "mouthUpperUp", "mouthLowerDown", "mouthFrown", "mouthSmile", "cheekPuff")


def random_pose(shape: str, rng: np.random.Generator) -> Pose:
    """One way to make the shape: a little lopsided, and with brows and eyes that say nothing about it."""
    variants = VARIANTS[shape]
    pose = {name: rng.uniform(*span) for name, span in variants[rng.integers(len(variants))].items()}
    for name in _LOPSIDED:
        if name in pose and rng.random() < 0.3:
            pose[f"{name}_{rng.choice(['L', 'R'])}"] = pose[name] * rng.uniform(-0.45, 0.3)
    pose[str(rng.choice(_UPPER_FACE))] = rng.uniform(0, 0.7)
    pose[str(rng.choice(["mouthLeft", "mouthRight", "jawLeft", "jawRight"]))] = abs(rng.normal(0, 0.08))
    return pose | {"tongueSide": rng.normal(0, 0.15)}


def typical_pose(shape: str) -> Pose:
    return {name: 0.35 * low + 0.65 * high for name, (low, high) in VARIANTS[shape][0].items()}


def mixed(first: Pose, second: Pose, share: float) -> Pose:
    """The pose `share` of the way from the first to the second."""
    return {name: (1 - share) * first.get(name, 0) + share * second.get(name, 0) for name in first | second}
