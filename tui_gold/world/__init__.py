"""The grid, its files, and the tables that say where each move leads."""
