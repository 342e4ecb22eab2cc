"""Putting the plugin into ELAN's extensions folder, and taking it out."""

import os
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.locations import APP_NAME, RESOURCES

_INSIDE_ELAN = ("Contents/app/extensions", "lib/app/extensions", "app/extensions", "extensions")
_COPIED = ("mouthgest.cmdi", "help.html")
_SCRIPTS = ("run.sh", "run.bat")
# -P keeps the plugin's folder, where ELAN starts us, off the import path.
_ARGUMENTS = "-P -m elan_mouthgest.recognizer"


def usual_places() -> list[Path]:
    """The folders into which ELAN's installers put it."""
    home = Path.home()
    if sys.platform == "win32":
        variables = ("LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)")
        roots = [Path(os.environ[name]) for name in variables if name in os.environ]
        return [*roots, *(root / "Programs" for root in roots)]
    if sys.platform == "darwin":
        return [Path("/Applications"), home / "Applications"]
    return [
        Path("/opt"),
        Path("/usr/local"),
        Path("/usr/share"),
        home,
        home / "opt",
        home / ".local" / "share",
    ]


def find_extension_folders(places: Iterable[Path]) -> list[Path]:
    """That of every ELAN in `places`. On macOS the application may lie in a folder of the same name."""
    patterns = ("[Ee][Ll][Aa][Nn]*", "[Ee][Ll][Aa][Nn]*/[Ee][Ll][Aa][Nn]*.app")
    installs = (
        install for place in places for pattern in patterns for install in sorted(place.glob(pattern))
    )
    found = list(dict.fromkeys(filter(None, map(_extensions_of, installs))))
    if not found:
        raise MouthGestError(
            "ELAN was not found in the usual places. Name its folder: elan-mouthgest install-plugin FOLDER"
        )
    return found


def extension_folder(named: Path) -> Path:
    """The user may name ELAN itself or its extensions folder."""
    if not named.is_dir():
        raise MouthGestError(f"{named} is not a folder. Name ELAN's folder, or the extensions folder in it.")
    return _extensions_of(named) or named


def install_plugin(extensions: Path) -> Path:
    """Returns the plugin's folder. It only points to this Python installation, which stays where it is."""
    folder = extensions / APP_NAME
    # ELAN splits its command at spaces, so the interpreter's path is quoted inside a script.
    # exec lets Cancel reach Python; chcp makes cmd.exe read the rest of its script as UTF-8.
    shell = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} {_ARGUMENTS}\n"
    batch = f'@echo off\r\nchcp 65001 >nul <nul\r\n"{sys.executable.replace("%", "%%")}" {_ARGUMENTS}\r\n'
    files = {name: (RESOURCES / "plugin" / name).read_bytes() for name in _COPIED}
    files |= dict(zip(_SCRIPTS, map(os.fsencode, (shell, batch)), strict=True))
    try:
        folder.mkdir(exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise _refused(extensions, error) from error
    return folder


def uninstall_plugin(extensions: Path) -> bool:
    """Whether it was there. Only our own files are removed."""
    folder = extensions / APP_NAME
    present = [folder / name for name in (*_COPIED, *_SCRIPTS) if (folder / name).exists()]
    try:
        for path in present:
            path.unlink()
    except OSError as error:
        raise _refused(extensions, error) from error
    with suppress(OSError):  # It holds files of the user's.
        folder.rmdir()
    return bool(present)


def _extensions_of(install: Path) -> Path | None:
    return next(filter(os.path.isdir, (install / part for part in _INSIDE_ELAN)), None)


def _refused(extensions: Path, error: OSError) -> MouthGestError:
    advice = {
        "win32": 'Open the terminal with "Run as administrator" and repeat the command.',
        "darwin": "Allow your terminal under System Settings > Privacy & Security > App Management.",
    }.get(sys.platform, f"Ask an administrator to let you write to {extensions / APP_NAME}.")
    return MouthGestError(
        f"ELAN's folder {extensions} cannot be changed: {error.strerror}. {advice} "
        "An ELAN installed in your own home folder needs no such rights."
    )
