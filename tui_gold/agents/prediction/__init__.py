"""Methods that learn the values of a given policy, a file each."""
