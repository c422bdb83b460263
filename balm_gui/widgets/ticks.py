"""Round numbers for an axis, and their labels. No Qt."""

import math


def ticks(low: float, high: float, most: int, least: float = 0) -> list[float]:
    """Round numbers between two, at least `least` apart; two or more if that allows."""
    rough = max((high - low) / max(most, 1), least)
    if not 0 < rough < math.inf:
        return []
    unit = 10.0 ** math.floor(math.log10(rough))
    spacing = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    found = [spacing * n for n in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)]
    return found if len(found) > 1 or rough == least else ticks(low, high, most + 1, least)


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers for an axis that runs from 10**low to 10**high."""
    if high - low < 0.8:
        return [value for value in ticks(10**low, 10**high, most) if value > 0]
    if (high - low) * 2 > most:
        return [10**power for power in ticks(low, high, most, least=1)]
    values = (f * 10.0**power for power in range(math.floor(low), math.ceil(high)) for f in (1, 3))
    return [value for value in values if low <= math.log10(value) <= high]


def short(value: float) -> str:
    """A tick's label."""
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if 1e3 * size > abs(value) >= size and value % (size / 100) == 0:
            return f"{value / size:g}{letter}"
    return f"{value:,.0f}" if 1e9 > abs(value) >= 1e3 else f"{value:.4g}".replace("e-0", "e-")
