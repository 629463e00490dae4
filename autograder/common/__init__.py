"""Utilities with no knowledge of grading: errors, text, files, hashes, pages, terminals."""
