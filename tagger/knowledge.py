"""What a snapshot knows of its concepts, by which a candidate is judged. There is a row for each."""

from dataclasses import dataclass

import numpy as np

from miner.arrays import Bools
from tagger.names import Names
from tagger.rows import Rows, Values


@dataclass(frozen=True)
class Knowledge:
    names: Names
    brands: frozenset[str]
    """The terms that are makers' names."""
    is_particular: Bools
    """Its name has a measure, a brand, a colour or the like."""
    endings: dict[int, list[str]]
    """Nouns that follow the name in many of its clicked titles, as `flooring` follows `vinyl plank`."""
    kinds: Rows
    """What its articles say their subjects are, with the share that say so."""
    in_titles: Rows
    """The roots of its name, if it has clicked titles, with the share of them that hold each."""
    in_texts: Rows
    """The roots of its name, with the weight that each has in nearly all of its articles."""
    coherence: Values
    """The mean cosine between two of its articles. It is 0 if it has none."""
    is_guessed: Bools
    """Its articles are the best matches of its name, for want of clicked ones."""

    @classmethod
    def of_names(cls, names: Names, is_particular: Bools) -> "Knowledge":
        """What is known before any article has been read."""
        count = len(names.wordings)
        nothing = Rows.of_lists([()] * count)
        is_guessed = np.zeros(count, np.bool_)
        return cls(
            names, frozenset(), is_particular, {}, nothing, nothing, nothing, np.zeros(count), is_guessed
        )
