"""One HTML file, its figures, and the same numbers for other programs."""
