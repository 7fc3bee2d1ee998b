"""Rates generated inner loops under llvm-mca, for targets that are not timed on hardware."""
