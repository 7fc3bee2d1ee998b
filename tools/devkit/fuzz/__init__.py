"""The fuzzers behind `tools/dev fuzz`."""
