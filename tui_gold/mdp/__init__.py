"""A finite Markov decision process (MDP), and policies for it. Nothing here knows of grids."""
