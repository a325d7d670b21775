"""Holding a run against measurements."""
