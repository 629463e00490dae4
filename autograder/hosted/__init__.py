"""The entry points that Gradescope and otter run, each on one submission."""
