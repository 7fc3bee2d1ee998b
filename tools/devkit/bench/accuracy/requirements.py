"""The figures that the default w8a8 must reach."""

from collections.abc import Iterator

from devkit.bench.accuracy.measure import Accuracy

MIN_SQNR_DB = {"resnet18": 30.5, "resnet50": 27.5, "minilm": 25.0, "vit_base": 23.0}
MAX_SIZE_SHARE = 0.4


def shortfalls(result: Accuracy) -> Iterator[str]:
    model, ours = result.model, result.ours
    if not ours.sqnr_db >= MIN_SQNR_DB[model]:
        yield f"{model} in w8a8 reaches {ours.sqnr_db:.2f} dB, under {MIN_SQNR_DB[model]}"
    if result.size_share >= MAX_SIZE_SHARE:
        yield (
            f"{model} in w8a8 has {result.size_share:.1%} of the float weights' size, "
            f"not under {MAX_SIZE_SHARE:.0%}"
        )
    if result.int8_multiply_share < 1:
        yield f"{model} does only {result.int8_multiply_share:.2%} of its multiplies in int8"
    for peer in result.peers:
        if ours.retrieval is not None and ours.retrieval <= result.best_retrieval(peer):
            yield (
                f"{model}'s retrieval agrees {ours.retrieval:.1%} with float, "
                f"no better than {result.best_retrieval(peer):.1%} with {peer}"
            )
