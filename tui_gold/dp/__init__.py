"""Dynamic programming: the optimal values, the exact evaluation of a policy, and the verdict."""
