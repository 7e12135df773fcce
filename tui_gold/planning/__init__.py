"""Exact answers from the transition tables: the best values, and how good a policy is."""
