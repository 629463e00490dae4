"""Judge processes, and the executors that run jobs on them. Only a judge imports NumPy."""
