"""Mergeable summaries of rows, and the scans that make them."""
