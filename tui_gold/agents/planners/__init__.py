"""Methods that are given the MDP, a file each."""
