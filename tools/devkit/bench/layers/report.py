"""Writes the peak rates and each layer's share of them as Markdown."""

from collections.abc import Sequence

from tabulate import tabulate

from devkit.bench.layers.attribution import Layer
from devkit.bench.layers.measure import Profile
from devkit.bench.layers.peak import Rates

_LEGEND = (
    "Layers on one thread, those that lose the most time against the peak first. A row adds up "
    "all the layers alike, with whatever was fused into them. Multiplies are counted as ONNX "
    "defines the op, so a share can pass 100% where Winograd saves some. "
    "Each time is the median of its best round, and each peak the best that was seen."
)


def tables(rates: Rates, profiles: Sequence[Profile]) -> list[str]:
    return [_peak_rates(rates), _LEGEND, *map(layer_table, profiles)]


def layer_table(profile: Profile) -> str:
    peak = profile.peak_rate
    layers = sorted(profile.layers, key=lambda layer: layer.lost_ms(peak), reverse=True)
    total = Layer(
        "All",
        example="",
        count=sum(layer.count for layer in layers),
        ms=sum(layer.ms for layer in layers),
        multiplies=sum(layer.multiplies for layer in layers),
    )
    headers = ["Layer", "As in", "Count", "ms", "Multiplies (M)", "Of peak", "Lost (ms)"]
    rows = [
        [
            layer.description,
            layer.example,
            layer.count,
            layer.ms,
            layer.multiplies / 1e6 or None,
            layer.share_of(peak),
            layer.lost_ms(peak),
        ]
        for layer in [*layers, total]
    ]
    formats = ["", "", "", ".3f", ".1f", ".0%", ".3f"]
    return (
        f"{profile.model} in {profile.precision}, against {peak / 1e9:.1f} G multiplies/s:\n\n"
        f"{tabulate(rows, headers, tablefmt='pipe', floatfmt=formats)}"
    )


def _peak_rates(rates: Rates) -> str:
    headers = ["Instructions", "Precision", "G multiplies/s", "GOP/s, with the additions"]
    rows = [[key.name, key.precision, rate / 1e9, 2 * rate / 1e9] for key, rate in rates.items()]
    return f"One core's peak:\n\n{tabulate(rows, headers, tablefmt='pipe', floatfmt='.1f')}"
