"""Colours and type, light and dark."""

from dataclasses import dataclass

from PyQt5.QtGui import QColor, QFont, QPalette
from PyQt5.QtWidgets import QApplication, QWidget


@dataclass(frozen=True)
class Theme:
    window: str
    card: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_wash: str
    good: str
    good_wash: str
    warning: str
    warning_wash: str
    screen: str


LIGHT = Theme(
    *("#f3f4f6", "#ffffff", "#d5d9e0", "#1b2029", "#5b6472"),
    *("#1f5fc4", "#ffffff", "#e3edfc"),
    *("#17703f", "#e0f3e7", "#8f4a00", "#fdf0d9", "#e2e5ea"),
)
DARK = Theme(
    *("#16191e", "#20242b", "#383e49", "#e8eaee", "#9ea7b5"),
    *("#7db1ff", "#0e1726", "#22334e"),
    *("#6fd39a", "#1c3629", "#f5bd62", "#3d3019", "#0f1115"),
)

_STYLE = """
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="chip"] {{ border-radius: 6px; padding: 5px 12px; background: {accent_wash}; color: {accent}; }}
QLabel[role="chip"][tone="good"] {{ background: {good_wash}; color: {good}; }}
QLabel[role="chip"][tone="warning"] {{ background: {warning_wash}; color: {warning}; }}
QLabel[role="chip"][tone="plain"] {{ background: {screen}; color: {text}; }}
QFrame[role="bar"] {{ background: {card}; border-bottom: 1px solid {line}; }}
QFrame[role="foot"] {{ background: {card}; border-top: 1px solid {line}; }}
QFrame[role="notice"] {{ background: {accent_wash}; border-bottom: 1px solid {line}; }}
QFrame[role="notice"][tone="warning"] {{ background: {warning_wash}; }}
QPushButton, QToolButton {{
    background: {card}; border: 1px solid {line}; border-radius: 6px; padding: 5px 12px; }}
QPushButton:hover, QToolButton:hover, QPushButton:focus, QToolButton:focus {{ border-color: {accent}; }}
QPushButton:checked, QPushButton[role="main"] {{
    background: {accent}; border-color: {accent}; color: {on_accent}; }}
QPushButton:disabled {{ color: {muted}; background: {window}; border-color: {line}; }}
QLineEdit {{ background: {card}; border: 1px solid {line}; border-radius: 6px; padding: 4px 8px; }}
QComboBox {{ background: {card}; border: 1px solid {line}; border-radius: 6px; padding: 4px 2px 4px 8px; }}
QComboBox:disabled {{ color: {muted}; background: {window}; }}
QComboBox::drop-down {{ border: none; width: 22px; }}
QComboBox QAbstractItemView {{
    background: {card}; selection-background-color: {accent}; selection-color: {on_accent}; }}
QComboBox {{ combobox-popup: 0; }}
QCheckBox::indicator:unchecked {{
    width: 12px; height: 12px; border: 1px solid {muted}; border-radius: 3px; background: {card}; }}
QLineEdit:focus, QComboBox:focus, QComboBox:hover {{ border-color: {accent}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QToolTip {{ background: {card}; color: {text}; border: 1px solid {line}; padding: 4px; }}
"""


def is_dark() -> bool:
    return QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


def colours() -> Theme:
    return DARK if is_dark() else LIGHT


def apply_theme(dark: bool) -> None:
    theme, role = DARK if dark else LIGHT, QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText)),
        (theme.card, (role.Base, role.Button)),
        (theme.accent, (role.Highlight, role.Link)),
        (theme.on_accent, (role.HighlightedText,)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(theme.muted))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setStyleSheet("")
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE.format(**vars(theme)))


def font(scale: float = 1.0, bold: bool = False) -> QFont:
    """The system's font, so that its size setting is honoured."""
    scaled = QApplication.font()
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    scaled.setBold(bold)
    return scaled


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone and (style := widget.style()):
        widget.setProperty("tone", tone)
        style.unpolish(widget)
        style.polish(widget)
