"""Measurements of speed, scale and robustness. docs/benchmarks.md has the commands."""
