"""Probes, attackers, metrics and the selection rule."""
