"""Replacing or removing only the files that a command itself wrote."""
