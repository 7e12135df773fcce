"""How a step, or an episode, ends."""

GOES_ON, SUCCESS, FAILURE, TIMEOUT = range(4)
