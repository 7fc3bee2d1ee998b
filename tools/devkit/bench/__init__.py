"""Precast measured beside other inference engines."""
