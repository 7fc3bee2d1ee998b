"""Precast timed beside other inference engines."""
