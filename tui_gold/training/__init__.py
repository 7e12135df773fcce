"""Running an agent: the trainer, when it is judged, and when it stops."""
