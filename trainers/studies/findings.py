"""What a study has to show: tables as Markdown, and charts side by side in one picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from balm_core.errors import explained
from balm_core.text.files import write_text

Cell = str | int | float
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"  # told apart without full colour vision


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def __str__(self) -> str:
        lines = [f"| {' | '.join(map(_written, row))} |" for row in (self.header, *self.rows)]
        return "\n".join([f"## {self.title}", "", lines[0], "|---" * len(self.header) + "|", *lines[1:], ""])


@dataclass(frozen=True)
class Line:
    label: str
    points: Sequence[tuple[float, float]]
    family: str  # Lines of one family have one colour.
    is_dashed: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    across: str
    up: str
    lines: Sequence[Line]
    ticks: Sequence[int] = ()  # If there are any, the axis is logarithmic.


@dataclass(frozen=True)
class Findings:
    tables: Sequence[Table]
    charts: Sequence[Chart]

    def __str__(self) -> str:
        return "\n".join(map(str, self.tables))

    def write(self, path: Path) -> None:
        write_text(path, str(self))

    def draw(self, path: Path) -> None:
        """It needs matplotlib, which is optional."""
        from matplotlib.figure import Figure

        figure = Figure((max(7, 4.6 * len(self.charts)), 4), layout="constrained")
        families = list(dict.fromkeys(line.family for chart in self.charts for line in chart.lines))
        for number, chart in enumerate(self.charts, 1):
            axes = figure.add_subplot(1, len(self.charts), number)
            for line in chart.lines:
                colour = COLOURS[families.index(line.family) % len(COLOURS)]
                style = "o--" if line.is_dashed else "o-"
                axes.plot(
                    *zip(*line.points, strict=True), style, color=colour, label=line.label, markersize=3
                )
            if chart.ticks:
                axes.set_xscale("log")
                axes.set_xticks(chart.ticks, list(map(_written, chart.ticks)))
                axes.minorticks_off()
            axes.set(title=chart.title, xlabel=chart.across, ylabel=chart.up, ylim=(0, None))
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(fontsize="small", frameon=False, loc="lower right")
        with explained(f"write {path}"):
            figure.savefig(path, dpi=100)


def _written(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell.replace("|", "\\|")
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:.1f}"
