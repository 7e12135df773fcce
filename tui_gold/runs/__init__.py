"""A run as a result and as a file, and starting a new one or continuing an old one."""
