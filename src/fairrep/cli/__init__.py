"""The `fairrep` command: arguments in, text out."""

from fairrep.cli.commands import app

__all__ = ["app"]
