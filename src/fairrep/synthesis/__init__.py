"""Generated tables: FairGAN and its reprogramming."""
