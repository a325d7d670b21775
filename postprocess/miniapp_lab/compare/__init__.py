"""Holding a run against measurements, and speeds against earlier ones."""
