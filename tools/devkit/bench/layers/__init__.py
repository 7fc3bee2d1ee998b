"""Each layer's share of the core's peak rate of multiplies."""
