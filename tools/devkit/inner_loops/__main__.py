"""Prints each inner loop's share of the peak multiply rate, as a Markdown table."""

import argparse
import sys

from devkit import binaries
from devkit.inner_loops.cores import REQUIRED_SHARE, ROWS, Row
from devkit.inner_loops.layers import LAYERS
from devkit.inner_loops.rating import MissingLoopError, Rating, rate_layer


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev inner-loops", description=__doc__)
    targets = list(dict.fromkeys(row.target for row in ROWS))
    parser.add_argument("--targets", nargs="+", choices=targets, default=targets, metavar="TARGET")
    parser.add_argument("--assembly", action="store_true", help="print each loop after the table")
    options = parser.parse_args()

    try:
        table = {row: _rate_layers(row) for row in ROWS if row.target in options.targets}
    except MissingLoopError as error:
        sys.exit(f"error: {error}")
    _print_table(table)
    if options.assembly:
        for row, ratings in table.items():
            for name, rating in ratings.items():
                print(f"\n{row}, {name}:\n\n```\n{rating}\n```")
    return 0


def _rate_layers(row: Row) -> dict[str, Rating]:
    return {each.name: rate_layer(row, each) for each in LAYERS if row.precision in each.precisions}


def _print_table(table: dict[Row, dict[str, Rating]]) -> None:
    names = [layer.name for layer in LAYERS]
    heading = ["Target", "Precision", "Model", "Peak per cycle", "Required", *names]
    lines = [heading, ["---"] * len(heading)]
    for row, ratings in table.items():
        peaks = dict.fromkeys(
            f"{each.peak:.3g} `{each.multiply.name}`" for each in ratings.values()
        )
        required = f"{REQUIRED_SHARE:.0%}" if row.is_required else ""
        shares = [f"{ratings[name].share:.1%}" if name in ratings else "" for name in names]
        lines.append(
            [f"`{row.target}`", row.precision, row.cpu, ", ".join(peaks), required, *shares]
        )
    for cells in lines:
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    binaries.exit_with(main)
