"""Every key, from the table."""

from PyQt5.QtWidgets import QDialog, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from elan_mouthgest.review.keys import GESTURE_KEYS, GROUPS, OUTCOME_KEYS
from elan_mouthgest.review.widgets.controls import KeyHints, button, label
from elan_mouthgest.review.widgets.drawing import key_text, keycap_width


class KeySheet(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        groups = {
            title: [(key_text(action.name), action.title) for action in actions]
            for title, actions in GROUPS.items()
        }
        groups["Deciding"][1:1] = [
            (f"{GESTURE_KEYS[0]} … {GESTURE_KEYS[-2]}, {GESTURE_KEYS[-1]}", "Choose that class"),
            (", ".join(OUTCOME_KEYS.values()), ", ".join(OUTCOME_KEYS).capitalize()),
        ]
        sheet, bottom, layout = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        sheet.setHorizontalSpacing(32)
        sheet.setVerticalSpacing(18)
        for index, (title, keys) in enumerate(groups.items()):
            sheet.addLayout(_group(title, keys), *divmod(index, 3))
        close = button("Close", self.accept, "main")
        close.setDefault(True)
        bottom.addStretch()
        bottom.addWidget(close)
        layout.setContentsMargins(24, 20, 24, 16)
        layout.addLayout(sheet)
        layout.addLayout(bottom)


def _group(title: str, keys: list[tuple[str, str]]) -> QGridLayout:
    group = QGridLayout()
    group.setVerticalSpacing(1)
    group.setHorizontalSpacing(4)
    group.addWidget(label(title, scale=1.15, bold=True), 0, 0, 1, 2)
    for row, (key, meaning) in enumerate(keys, start=1):
        cap = KeyHints()
        cap.set_hints([(key, "")])
        cap.setFixedWidth(int(keycap_width(key)) + 10)
        group.addWidget(cap, row, 0)
        group.addWidget(label(meaning), row, 1)
    group.setColumnStretch(1, 1)
    group.setRowStretch(len(keys) + 1, 1)
    return group
