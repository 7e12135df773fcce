"""Running an agent: the trainer, when it stops, and its history."""
