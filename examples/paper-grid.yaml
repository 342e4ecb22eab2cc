# The experiments of Brumm & Grigat 2020, Tables 2 to 5. They need a GPU: 160 networks are trained.
#
#   elan-mouthgest experiment paper-grid.yaml my-corpus/
#
# The paper starts from a network pretrained on LRW, which its authors send on request. If you have it,
# write its path in place of "imagenet" (twice). Otherwise ImageNet weights are downloaded once, 87 MB.

min_count: 52
folds: 10
participants_apart: yes

common:
  network: paper
  start: imagenet
  region: lower_face
  sampling: continuous
  frames: 29

comparisons:
  Region (Table 2):
    region: [whole_face, lower_face, mouth]
    start: [scratch, imagenet]
    sampling: stretched
    learning_rate: 3e-4

  Sampling (Table 3):
    sampling: [stretched, continuous]
    learning_rate: 3e-5

  Duration, pretrained (Table 4):
    frames: [19, 25, 29, 35, 39, 45]
    hand_cut: yes
    learning_rate: 3e-5

  Duration, from scratch (Table 5):
    frames: [19, 29, 39]
    start: scratch
    hand_cut: yes
    learning_rate: 3e-5
