"""Writes the accuracy results as Markdown."""

from collections.abc import Mapping, Sequence

from tabulate import tabulate

from devkit.bench.accuracy.measure import Accuracy
from devkit.bench.accuracy.requirements import MIN_SQNR_DB
from devkit.bench.accuracy.scores import NEIGHBOURS, Score


def tables(results: Sequence[Accuracy]) -> list[str]:
    searches = [result for result in results if result.ours.retrieval is not None]
    return [
        "Output SQNR of w8a8 against float, in dB. Each peer shows its best recipe.",
        _sqnr(results),
        *([_retrieval(searches)] if searches else []),
        _recipes(results),
    ]


def _sqnr(results: Sequence[Accuracy]) -> str:
    costs = ["Weights (% of float)", "int8 multiplies (%)", "Compile time (s)"]
    headers = ["Model", *results[0].peers, "Precast", "Required", *costs]
    rows = [
        [
            result.model,
            *map(_best_sqnr, result.peers.values()),
            result.ours.sqnr_db,
            MIN_SQNR_DB[result.model],
            100 * result.size_share,
            100 * result.int8_multiply_share,
            result.compile_cost.seconds,
        ]
        for result in results
    ]
    return tabulate(rows, headers, tablefmt="pipe", floatfmt=".1f")


def _best_sqnr(recipes: Mapping[str, Score]) -> float:
    return max(score.sqnr_db for score in recipes.values())


def _retrieval(results: Sequence[Accuracy]) -> str:
    headers = [f"Top {NEIGHBOURS} shared with float", *results[0].peers, "Precast"]
    rows = [
        [result.model, *map(result.best_retrieval, result.peers), result.ours.retrieval]
        for result in results
    ]
    return tabulate(rows, headers, tablefmt="pipe", floatfmt=".1%")


def _recipes(results: Sequence[Accuracy]) -> str:
    rows = [
        [result.model, peer, recipe, score.sqnr_db]
        for result in results
        for peer, recipes in result.peers.items()
        for recipe, score in recipes.items()
    ]
    return tabulate(rows, ["Model", "Peer", "Recipe", "SQNR (dB)"], tablefmt="pipe", floatfmt=".1f")
