"""Japanese words and their parts of speech, from MeCab with UniDic. Needs the `ja` extra."""

import shlex
import threading
from pathlib import Path
from typing import Any

import polars as pl

from miner.errors import ConceptMineError

# MeCab's memory grows with a run's length, and real runs between punctuation are far shorter than this.
LONGEST_RUN = 1000

# A MeCab tagger may not be shared between threads.
_per_thread = threading.local()


def analyser() -> Any:
    """This thread's MeCab tagger."""
    try:
        import fugashi
        import unidic_lite
    except ImportError:
        raise ConceptMineError(
            'Japanese text needs the ja extra. In your clone of conceptmine, run: pip install ".[ja]"'
        ) from None
    if not hasattr(_per_thread, "tagger"):
        # Left to itself, fugashi prefers any other UniDic that is installed, and results would differ.
        folder = Path(unidic_lite.DICDIR)
        _per_thread.tagger = fugashi.Tagger(shlex.join(["-d", str(folder), "-r", str(folder / "mecabrc")]))
    return _per_thread.tagger


def segment(runs: pl.Series) -> pl.Series:
    """The words of these runs of kanji and kana, in order."""
    analyse = analyser()
    pieces = runs.str.extract_all(f".{{1,{LONGEST_RUN}}}").explode()
    return pl.Series([word.surface for piece in pieces for word in analyse(piece)], dtype=pl.String)


def tag(words: pl.Series) -> pl.Series:
    """Each word's usual UniDic part of speech, to three levels: `名詞-普通名詞-一般`."""
    analyse = analyser()
    return pl.Series(["-".join(analyse(word)[-1].feature[:3]) for word in words], dtype=pl.String)
