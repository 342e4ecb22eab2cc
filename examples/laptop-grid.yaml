# The paper's comparisons without a GPU: its trunk is frozen, and only a linear classifier is trained.
#
#   elan-mouthgest experiment laptop-grid.yaml my-corpus/
#
# ImageNet weights are downloaded once, 87 MB.

# For a corpus whose mouth times are copied from the glosses, simulate the hand cut:
# hand_shift_ms: 100

common:
  network: probe
  start: imagenet
  # Several times faster on a processor with bfloat16 instructions, and slower on others:
  # mixed_precision: yes

comparisons:
  Region:
    region: [whole_face, lower_face, mouth]
    start: [scratch, imagenet]
    sampling: stretched

  Sampling:
    sampling: [stretched, continuous]

  Duration:
    frames: [19, 25, 29, 35, 39, 45]
    hand_cut: yes
