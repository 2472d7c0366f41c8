"""A crystal as a chemist describes it: its bonds between molecules, their patterns, and its voids."""
