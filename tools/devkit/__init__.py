"""The Python behind `tools/dev`: the demo, the reference models and the benchmark."""
