"""One module per kind of figure. Its `draw` returns the figure and the numbers in it."""
