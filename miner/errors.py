"""The one exception that stands for a user's mistake."""

NEEDS_NEURAL = 'This needs the neural extra. In your clone of conceptmine, run: pip install ".[neural]"'


class ConceptMineError(Exception):
    """Something the user can put right. The message says what happened, where, and what to do."""
