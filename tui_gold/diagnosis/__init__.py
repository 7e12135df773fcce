"""Why learning will or will not work, in plain words."""
