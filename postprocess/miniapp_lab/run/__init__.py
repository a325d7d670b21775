"""Keeping a study's folder, and making the runs that it lacks."""
