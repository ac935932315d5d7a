"""The papers' claims and numbers, each judged by a stated rule."""
