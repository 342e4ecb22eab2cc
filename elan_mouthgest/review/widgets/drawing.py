"""Small pieces that several views paint. Text goes through QPainter, which never reads it as markup."""

import numpy as np
from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QColor, QFont, QFontMetricsF, QImage, QKeySequence, QPainter, QPainterPath, QPen
from PyQt5.QtWidgets import QWidget

from elan_mouthgest.review.keys import ACTIONS
from elan_mouthgest.review.widgets.theme import colours, font

LEFT = int(Qt.AlignmentFlag.AlignLeft) | int(Qt.AlignmentFlag.AlignVCenter)
RIGHT = int(Qt.AlignmentFlag.AlignRight) | int(Qt.AlignmentFlag.AlignVCenter)
CENTRE = int(Qt.AlignmentFlag.AlignCenter)

_KEY_NAMES = {"Return": "Enter", "Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}


def key_text(action: str) -> str:
    """An action's key as this system's keyboards label it."""
    text = QKeySequence(ACTIONS[action].keys[0]).toString(QKeySequence.SequenceFormat.NativeText)
    return "+".join(_KEY_NAMES.get(part, part) for part in text.split("+"))


def painter_on(widget: QWidget) -> QPainter:
    painter = QPainter(widget)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    return painter


def image_of(picture: np.ndarray) -> QImage:
    """An RGB array in the format that Qt scales fastest."""
    rows = np.ascontiguousarray(picture)
    height, width = rows.shape[:2]
    image = QImage(rows.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def box(
    painter: QPainter, area: QRectF, fill: str = "", line: str = "", width: float = 1, radius: float = 6
) -> None:
    painter.setBrush(QColor(fill or "transparent"))
    painter.setPen(QPen(QColor(line or "transparent"), width))
    inset = width / 2 if line else 0
    painter.drawRoundedRect(area.adjusted(inset, inset, -inset, -inset), radius, radius)


def text(
    painter: QPainter, area: QRectF, words: str, colour: str, face: QFont | None = None, align: int = LEFT
) -> None:
    """One line, shortened if it does not fit."""
    painter.setFont(face or font())
    painter.setPen(QColor(colour))
    line = " ".join(words.split())
    shown = QFontMetricsF(painter.font()).elidedText(line, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, align, shown)


def paragraph(painter: QPainter, area: QRectF, words: str, colour: str) -> None:
    painter.setFont(font())
    painter.setPen(QColor(colour))
    painter.drawText(area, CENTRE | int(Qt.TextFlag.TextWordWrap), words)


def text_width(words: str, face: QFont) -> float:
    return QFontMetricsF(face).horizontalAdvance(words) + 1


def picture(painter: QPainter, area: QRectF, image: QImage, fill: bool = True, behind: str = "") -> None:
    """Fill the area and crop the picture, or show all of it. `behind` is the colour around the corners."""
    scale = (max if fill else min)(area.width() / image.width(), area.height() / image.height())
    target = QRectF(0, 0, image.width() * scale, image.height() * scale)
    target.moveCenter(area.center())
    painter.save()
    painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawImage(target, image)
    painter.restore()
    # Painting over the corners is much cheaper than clipping a moving picture to a rounded shape.
    corners = QPainterPath()
    corners.addRect(area.adjusted(-1, -1, 1, 1))
    corners.addRoundedRect(area, 6, 6)
    painter.fillPath(corners, QColor(behind or colours().window))


def keycap_width(key: str) -> float:
    face = font(0.9, bold=True)
    return max(QFontMetricsF(face).height() + 8, text_width(key, face) + 12)


def keycap(painter: QPainter, left: float, middle: float, key: str, strong: bool = False) -> float:
    """Draw a key, and return its right edge."""
    theme, face = colours(), font(0.9, bold=True)
    height = QFontMetricsF(face).height() + 8
    area = QRectF(left, middle - height / 2, keycap_width(key), height)
    box(
        painter,
        area,
        theme.accent if strong else theme.window,
        theme.accent if strong else theme.line,
        radius=4,
    )
    text(painter, area, key, theme.on_accent if strong else theme.text, face, CENTRE)
    return area.right()


def badge(
    painter: QPainter, left: float, top: float, words: str, fill: str = "#b8101418", ink: str = "white"
) -> None:
    """A caption on top of a picture."""
    face = font(0.9, bold=True)
    area = QRectF(left, top, text_width(words, face) + 14, QFontMetricsF(face).height() + 6)
    box(painter, area, fill, radius=4)
    text(painter, area, words, ink, face, CENTRE)
