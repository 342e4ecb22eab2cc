# How corpora name their tiers and videos. The first convention whose gloss tiers a file has is used.
# Names are given without the signer's tag ("_A", " S1"). Case, spaces, "_" and "-" do not matter.
# A file of your own in this form goes first: name it under "conventions" in the settings.
conventions:
  - name: DGS
    gloss_tiers: [Lexem_Gebärde_r, Lexem_Gebärde_l]
    mouth_tiers: [Mundbild_Mundgestik]
    mouth_complete: true
    videos: {A: 1a1, B: 1b1}
  - name: SSLC
    gloss_tiers: [Glosa_DH, Glosa_NonDH]
    mouth_tiers: [Munrörelse]
    gesture_marks: [E-type, A-type, W-type, 4-type]
  - name: NGT
    gloss_tiers: [GlossR, GlossL, GlosR, GlosL]
    mouth_tiers: [Mouth]
  - name: Auslan/BSL
    gloss_tiers: [RH-IDgloss, LH-IDgloss]
    gesture_tiers: [MouthGestF]
    mouthing_tiers: [Mouthing]
  - name: NCSLGR
    gloss_tiers: [main gloss, non-dominant hand gloss]
    gesture_tiers: [mouth, cheeks]
    mouthing_tiers: [mouthing]
  - name: VGT
    gloss_tiers: [GlosRH, GlosLH]
  - name: Libras
    gloss_tiers: [SinaisD, SinaisE]
  - name: RSL
    gloss_tiers: [ПР-глосс, ЛР-глосс]
  # The mouth tiers of this last convention are recognised beside those of any other.
  - name: ordinary names
    gloss_tiers: [
      Gloss, Glosses, Glosse, Glossen, Glosa, Glosas, Glose, Gloses, Glos, Глосса, Глоссы, ID-gloss,
      Sign, Signs, RH, Right hand, Right, RH gloss, Gloss RH, R gloss, GlossR, Gloss right, Right gloss,
      Right hand gloss, DH, Dominant hand, Dominant hand gloss, Gloss DH, DH gloss, Both, Both hands,
      LH, Left hand, Left, LH gloss, Gloss LH, L gloss, GlossL, Gloss left, Left gloss, Left hand gloss,
      NDH, Non-dominant hand, Non-dominant hand gloss, Gloss NDH, NDH gloss,
    ]
    mouth_tiers: [Mouth, Mouth action, Mouth actions, Mund, Mond, Bouche, Boca, Рот]
    gesture_tiers: [Mouth gesture, Mouth gestures, Mundgestik, MG]
    mouthing_tiers: [Mouthing, Mouthings, Mundbild]
