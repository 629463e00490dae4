"""Spreadsheets, the people in them, and matching submitters to those people."""
