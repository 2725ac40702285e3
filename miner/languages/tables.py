"""A language's word tables: TOML files whose values are words separated by white space."""

import tomllib
from importlib.resources import files


def word_table(language: str, name: str, section: str) -> dict[str, list[str]]:
    """The words under each key of one section of `language/name.toml`, in the file's order."""
    source = files("miner.languages").joinpath(language, f"{name}.toml").read_text(encoding="utf-8")
    return {key: words.split() for key, words in tomllib.loads(source)[section].items()}
