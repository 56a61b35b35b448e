"""The report page."""

import html
from dataclasses import dataclass, field
from pathlib import Path

from . import _core
from ._config import PathLike, path_of


@dataclass(frozen=True)
class Page:
    """The report of a run or an ensemble. A notebook shows it inline."""

    html: str = field(repr=False)
    path: Path | None  #: where it was written, if it was

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's. IPython warns of
        # HTML that is nothing but a frame.
        return (f'<div><iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts '
                'allow-downloads" style="width: 100%; height: 800px; border: 0"></iframe></div>')


def page_of(source: Path, output: PathLike | None, force: bool) -> Page:
    if output is None:
        return Page(_core.page_html(source), None)
    file = path_of(output, "output")
    _core.write_page(source, file, bool(force))
    return Page(file.read_text(encoding="utf-8"), file)
