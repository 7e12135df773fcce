"""Puzzles: map files whose headers add a task, what may be changed, and what counts as solved."""
