"""The first window, for those who named no file: who they are, and what to open."""

from pathlib import Path

from PyQt5.QtCore import QSettings
from PyQt5.QtWidgets import QDialog, QFileDialog, QFormLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.locations import data_folder
from elan_mouthgest.review.session import Session
from elan_mouthgest.review.widgets.chooser import VIDEO_PATTERNS
from elan_mouthgest.review.widgets.controls import button, label
from elan_mouthgest.settings import Settings, load_settings

TITLE = "Review mouth gestures"


def preferences() -> QSettings:
    return QSettings(str(data_folder() / "review.ini"), QSettings.Format.IniFormat)


def ask_for_files(parent: QWidget) -> list[str]:
    kinds = f"ELAN files (*.eaf *.EAF);;Videos ({VIDEO_PATTERNS})"
    names, _ = QFileDialog.getOpenFileNames(
        parent, "Files to review", preferences().value("folder", "", str), kinds
    )
    if names:
        preferences().setValue("folder", str(Path(names[0]).parent))
    return names


class StartDialog(QDialog):
    """Accepted once it has a `session`. What was typed here is offered again next time."""

    def __init__(self, settings: Settings, annotator: str) -> None:
        super().__init__()
        self.session: Session | None = None
        self._settings = settings
        self.setWindowTitle(TITLE)
        self.name, self.config = QLineEdit(annotator), QLineEdit(preferences().value("config", "", str))
        self.config.setPlaceholderText("Only if your project has one")
        self.problem = label(wrap=True)
        self.files_button = button("Open &files…", lambda: self._open(ask_for_files(self)), "main")
        self.files_button.setDefault(True)
        self.folder_button = button("Open a f&older…", self._open_folder)
        config, form, buttons, layout = QHBoxLayout(), QFormLayout(), QHBoxLayout(), QVBoxLayout(self)
        config.addWidget(self.config)
        config.addWidget(button("&Choose…", self._choose_config))
        form.setSpacing(8)
        form.addRow("Your &name", self.name)
        form.addRow("", label("It goes on your tier. Another name gets a tier of its own.", "muted"))
        form.addRow("Settings file", config)
        buttons.addStretch()
        buttons.addWidget(self.folder_button)
        buttons.addWidget(self.files_button)
        layout.setContentsMargins(28, 24, 28, 22)
        layout.setSpacing(14)
        layout.addWidget(label(TITLE, scale=1.7, bold=True))
        intro = "Open ELAN files or videos. Where there are no suggestions yet, they are made first."
        layout.addWidget(label(f"{intro} Everything stays on this computer.", wrap=True))
        layout.addLayout(form)
        layout.addWidget(self.problem)
        layout.addLayout(buttons)

    def _open_folder(self) -> None:
        start = preferences().value("folder", "", str)
        if folder := QFileDialog.getExistingDirectory(self, "A folder to review", start):
            preferences().setValue("folder", folder)
            self._open([folder])

    def _choose_config(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Settings file", "", "Settings (*.yaml *.yml)")
        self.config.setText(name or self.config.text())

    def _open(self, names: list[str]) -> None:
        if not names:
            return
        config = self.config.text().strip()
        try:
            settings = load_settings(config or None, **self._settings.model_dump(exclude_unset=True))
            self.session = Session(names, settings, self.name.text())
        except MouthGestError as error:
            self.problem.setText(f"⚠ {error}")
            return
        preferences().setValue("annotator", self.session.annotator)
        preferences().setValue("config", config)
        self.accept()
