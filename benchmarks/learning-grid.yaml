# The comparisons in docs/experiments.md: elan-mouthgest experiment benchmarks/learning-grid.yaml
files: ../../shared/corpus/dev
label_tier: Reference
# This corpus has the same times for hand and mouth.
hand_shift_ms: 100

common:
  network: probe
  start: imagenet
  mixed_precision: yes

comparisons:
  Region:
    region: [whole_face, lower_face, mouth]
    start: [scratch, imagenet]
    sampling: stretched

  Sampling:
    sampling: [stretched, continuous]
    network: [probe, compact]

  Duration:
    frames: [19, 25, 29, 35, 39, 45]
    network: [probe, compact]
    hand_cut: yes
