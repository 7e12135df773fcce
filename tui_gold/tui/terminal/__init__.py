"""Sending frames to a real terminal in few bytes, and dropping them when the connection is slow."""
