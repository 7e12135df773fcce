"""Maps: the kinds of cell, the moves, and compiling them to an MDP."""
