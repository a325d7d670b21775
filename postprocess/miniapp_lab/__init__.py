"""Scaling studies, reports and pictures for miniapp. `cli` is the place to start."""

__version__ = "0.2.0"
