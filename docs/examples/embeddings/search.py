"""Ranks sentences by how near their meaning is to a query's."""

import argparse

import numpy as np
from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer

import precast

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("query")
    parser.add_argument("sentences", nargs="+")
    options = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY)
    encoder = precast.compile(
        hf_hub_download(REPOSITORY, "onnx/model.onnx"),
        dim={"batch_size": 1, "sequence_length": range(1, MAX_TOKENS + 1)},
        quantize="w8",
    )
    vectors = []
    for text in [options.query, *options.sentences]:
        tokens = tokenizer([text], truncation=True, max_length=MAX_TOKENS, return_tensors="np")
        mean = encoder(**tokens)[0].mean(0)
        vectors.append(mean / np.linalg.norm(mean))
    nearness = np.array(vectors[1:]) @ vectors[0]
    for index in np.argsort(-nearness):
        print(f"{nearness[index]:.3f} {options.sentences[index]}")


if __name__ == "__main__":
    main()
