"""A small Fashion-MNIST classifier, and the demo that compiles and runs it."""
