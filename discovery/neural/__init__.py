"""What the GPT and the T5 share. `loop`, `checkpoints` and `devices` need the `neural` extra."""
