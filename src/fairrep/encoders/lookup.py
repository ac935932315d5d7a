"""Where the code of a config's `encoder` is. Nothing here runs that code."""

from pathlib import Path


def built_in_encoders() -> list[str]:
    return sorted(path.stem for path in Path(__file__).with_name("methods").glob("[a-z]*.py"))


def module_of(encoder: str) -> str:
    return f"fairrep.encoders.methods.{encoder}"
