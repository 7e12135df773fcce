"""The game: a training thread, the screens that watch it, and the terminal under them."""
