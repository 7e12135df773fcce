"""Methods that learn a policy from experience, a file each."""
