"""One module per method, each with `sweep(splits, grid)`. See `fairrep.encoders.sweep`."""
