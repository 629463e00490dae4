"""Serving a judge's requests to one submission.

A worker runs this package and the ones below it, so it knows no check, instance or seed.
"""
