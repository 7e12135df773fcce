"""The loop in which an agent meets the MDP, what it logs, and when it stops."""
