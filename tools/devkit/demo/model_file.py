"""Where the trained network is kept, and how it is called."""

from pathlib import Path

PATH = Path(__file__).with_name("fashion_cnn.onnx")
INPUT_NAME = "image"
OUTPUT_NAME = "logits"
