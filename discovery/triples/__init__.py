"""Text to triples and back, with one T5. `model`, `training` and `translation` need the `neural` extra."""
