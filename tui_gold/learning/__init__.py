"""The learners: one compiled loop, and a short file for each update rule."""
