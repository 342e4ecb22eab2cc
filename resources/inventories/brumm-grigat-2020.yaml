# The ten classes of Brumm & Grigat 2020, Table 1, under the DGS-Korpus project's codes.
name: brumm-grigat-2020
classes:
  - name: MO04
    description: Stretched, parted lips show closed teeth, as for "sss".
  - name: MO07/LR03
    description: Open, rounded lips, as for "o".
  - name: MO08
    description: Wide open mouth, as for "a".
  - name: LR01
    description: Lips pushed forward around a small opening, as for "sh".
  - name: LR02/LR10
    description: Pursed lips.
  - name: LR05/CH01
    description: Steady blowing through round lips; the cheeks may be puffed.
  - name: LC04/LC05
    description: Closed lips pulled wide or sucked in.
  - name: LC06
    description: Closed lips with the corners pulled down.
  - name: TO01/TO04
    description: The tongue sticks out or is pushed forward in an open mouth.
  - name: TE03
    description: Upper teeth on the lower lip, then a burst of air, as for "pf".
