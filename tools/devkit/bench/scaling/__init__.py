"""How Precast's latency changes with a larger batch, a range of sizes, or too many threads."""
