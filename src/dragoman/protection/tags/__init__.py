"""Inline tags for an engine that cannot carry them: taken off, and put back by word alignment."""
