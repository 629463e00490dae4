"""What a student runs: `check`, its plots, and the same checks inside a notebook."""
