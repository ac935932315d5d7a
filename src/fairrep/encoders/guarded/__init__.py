"""Guarded, our own encoder. See docs/method.md."""
