"""The records that every layer shares: assignments, checks, verdicts, attempts and points."""
