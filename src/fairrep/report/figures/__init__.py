"""One module per kind of figure, whose `draw` returns a `Drawing`."""
