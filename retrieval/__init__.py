"""Indexes, query analysis, graph traversal, ranking and context packing. Private."""
