"""Confined workers on Linux: the fork server, Landlock and seccomp."""
