"""FairGAN and its reprogramming (Xu et al., 2018; Nobile et al., 2022). See docs/fairgan.md."""
