"""Times llama.cpp as precast-generate times itself, in a process of its own."""

import argparse
import json
import time
from collections.abc import Sequence

import llama_cpp
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    for name in ("context", "threads", "count"):
        parser.add_argument(name, type=int)
    parser.add_argument("prompt", type=int, nargs="+")
    options = parser.parse_args()

    llama_cpp.llama_backend_init()
    model = llama_cpp.llama_model_load_from_file(
        options.model.encode(), llama_cpp.llama_model_default_params()
    )
    settings = llama_cpp.llama_context_default_params()
    settings.n_ctx = options.context
    settings.n_threads = settings.n_threads_batch = options.threads
    context = llama_cpp.llama_init_from_model(model, settings)
    vocabulary = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(model))

    def predict(tokens: Sequence[int]) -> int:
        array = (llama_cpp.llama_token * len(tokens))(*tokens)
        if llama_cpp.llama_decode(context, llama_cpp.llama_batch_get_one(array, len(tokens))):
            raise RuntimeError("llama.cpp could not decode")
        logits = llama_cpp.llama_get_logits_ith(context, -1)
        return int(np.ctypeslib.as_array(logits, (vocabulary,)).argmax())

    # Its own tools warm up too.
    predict(options.prompt)
    llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(context), True)
    start = time.perf_counter()
    tokens = [predict(options.prompt)]
    middle = time.perf_counter()
    while len(tokens) < options.count:
        tokens.append(predict(tokens[-1:]))
    end = time.perf_counter()
    report = {
        "tokens": tokens,
        "prefill_tokens_per_s": len(options.prompt) / (middle - start),
        "decode_tokens_per_s": (len(tokens) - 1) / (end - middle),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
