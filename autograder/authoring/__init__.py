"""Creating, importing, updating, validating and releasing assignments."""
