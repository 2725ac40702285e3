"""The one exception that stands for a user's mistake."""


class ConceptMineError(Exception):
    """Something the user can put right. The message says what happened, where, and what to do."""
