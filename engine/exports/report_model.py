"""The document model of a report, which the HTML and PDF renderers share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..reporting import KeyMetric, Table
from ..reporting.plots import Plot
from ..training import Run


@dataclass(frozen=True)
class ReportOptions:
    """The user's additions to a report. It is false if no field is set."""

    #: By default, the run's name.
    title: str = ""
    author: str = ""
    comments: str = ""
    #: Other runs to compare with.
    compare: Sequence[Run] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of plain text, whose line breaks are preserved."""

    text: str
    style: Literal["plain", "heading", "quiet", "hint", "code"] = "plain"


@dataclass(frozen=True)
class MetricsBlock:
    """A row of tiles, one for each key metric."""

    metrics: Sequence[KeyMetric]


@dataclass(frozen=True)
class TableBlock:
    """A table, with or without its row of column names."""

    table: Table
    has_header: bool = True


@dataclass(frozen=True)
class FigureBlock:
    """A plot, which the renderer draws at the width of its column."""

    plot: Plot
    alt_text: str
    #: In inches, on a page that is PAGE_WIDTH_INCHES wide.
    height_inches: float = 3.4


@dataclass(frozen=True)
class ColumnsBlock:
    """Tables and figures side by side, in columns of equal width."""

    blocks: Sequence[TableBlock | FigureBlock]


@dataclass(frozen=True)
class CaptionedDiagram:
    """A chess position. The HTML renderer embeds `svg`, and the PDF renderer draws `fen`."""

    svg: str
    fen: str
    caption_lines: Sequence[str]


@dataclass(frozen=True)
class DiagramsBlock:
    """A grid of chess diagrams."""

    diagrams: Sequence[CaptionedDiagram]


ReportBlock = Paragraph | MetricsBlock | ColumnsBlock | DiagramsBlock
#: The nominal page width at which plots are drawn. Each renderer scales them slightly to its actual width.
PAGE_WIDTH_INCHES = 8.4


@dataclass(frozen=True)
class ReportSection:
    """A titled sequence of blocks."""

    title: str
    blocks: Sequence[ReportBlock]
    #: Whether the HTML page initially hides the blocks, as for an appendix.
    is_collapsed: bool = False


@dataclass(frozen=True)
class Report:
    """The translated contents of a report, independent of the output format."""

    title: str
    author: str
    subtitle: str
    #: The BCP 47 language tag.
    language: str
    sections: Sequence[ReportSection]
    footer: Sequence[str]
