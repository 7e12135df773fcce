"""Getting frames onto a real terminal: few bytes, never queued, whatever the link."""
