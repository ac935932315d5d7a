"""Downloads and loaders of the studies' data."""
