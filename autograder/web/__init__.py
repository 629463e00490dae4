"""The staff web app: a server-rendered front end to `api`."""
