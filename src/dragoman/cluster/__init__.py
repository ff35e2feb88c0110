"""Translating on a Ray cluster.

The driver keeps all that must exist once: files, the memory, the budget, keys and paid calls.
Workers hold models and nothing else, so any of them may die at any time.
"""

from dragoman.cluster.translator import ClusterTranslator

__all__ = ["ClusterTranslator"]
