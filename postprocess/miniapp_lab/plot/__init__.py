"""Choosing and drawing the pictures of one run."""
