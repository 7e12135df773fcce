"""Methods that learn a stochastic policy directly, a file each."""
