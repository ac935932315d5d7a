"""Encoders that hide a sensitive attribute."""
