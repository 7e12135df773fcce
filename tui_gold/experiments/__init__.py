"""Sweeps: many runs, their statistics, and a report."""
