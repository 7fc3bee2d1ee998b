"""The checks behind `tools/dev lint`."""
