"""A table modelled column by column, which serves `repair` and `synthesize`."""
