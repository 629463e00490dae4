"""Grades as a pure function of facts, decisions and policy. It returns review items too."""
