"""The screens of the puzzles: the list, and one for each way of answering."""
