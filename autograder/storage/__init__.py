"""An output directory's staff/ files: the SQLite database, roster, policy and overrides."""
