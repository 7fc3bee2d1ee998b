"""ONNX's node tests, and the page that reports on them."""
