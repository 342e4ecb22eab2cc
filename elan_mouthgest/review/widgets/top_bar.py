"""The head of the window: the two views, the progress, the commands and the filters."""

from collections.abc import Mapping

from PyQt5.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QVBoxLayout

from elan_mouthgest.review.pace import Pace
from elan_mouthgest.review.session import Session
from elan_mouthgest.review.widgets import drawing
from elan_mouthgest.review.widgets.controls import Handler, Line, action_button
from elan_mouthgest.review.widgets.filter_bar import FilterBar
from elan_mouthgest.review.widgets.theme import is_dark


class TopBar(QFrame):
    def __init__(self, session: Session, pace: Pace, handlers: Mapping[str, Handler]) -> None:
        super().__init__()
        self._session, self._pace = session, pace
        self.setProperty("role", "bar")
        self.filters = FilterBar(session.queue)
        self.progress, self.pace, self._bar = (
            Line(bold=True),
            Line(muted=True, align=drawing.RIGHT),
            QProgressBar(),
        )
        self._bar.setTextVisible(False)
        self._single = action_button("One at a time", "grid", handlers["single_view"])
        self._grid = action_button("Grid", "grid", handlers["grid_view"])
        titles = {
            "learn": "Learn from my decisions",
            "open": "Open…",
            "save": "Save",
            "theme": "",
            "help": "Keys",
        }
        self._commands = {name: action_button(title, name, handlers[name]) for name, title in titles.items()}
        figures, progress, row, layout = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        figures.addWidget(self.progress)
        figures.addWidget(self.pace)
        progress.setSpacing(2)
        progress.setContentsMargins(18, 0, 18, 0)
        progress.addLayout(figures)
        progress.addWidget(self._bar)
        for view in (self._single, self._grid):
            view.setCheckable(True)
            row.addWidget(view)
        row.addLayout(progress, 1)
        for command in self._commands.values():
            row.addWidget(command)
        layout.setContentsMargins(16, 8, 12, 8)
        layout.setSpacing(8)
        layout.addLayout(row)
        layout.addWidget(self.filters)

    def refresh(self, in_grid: bool) -> None:
        queue = self._session.queue
        done, total = queue.decided_count, len(queue.items)
        words = f"{done:,} of {total:,} {'odd ones ' if queue.in_detour else ''}decided"
        self.progress.set_text(words if done < total else f"✓ All {total:,} decided" if total else "")
        self.pace.set_text(self._pace.describe(total - done))
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(done)
        self._single.setChecked(not in_grid)
        self._grid.setChecked(in_grid)
        self._grid.setEnabled(not queue.selection.blind)
        self._commands["learn"].setEnabled(not self._session.is_learning)
        self._commands["theme"].setText("Light" if is_dark() else "Dark")
        self.filters.refresh()
