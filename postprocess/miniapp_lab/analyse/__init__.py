"""From runs to curves, a fitted model and findings in words."""
