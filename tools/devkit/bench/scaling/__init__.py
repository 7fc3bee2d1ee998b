"""How Precast's latency changes with a larger batch, and with more threads than cores."""
