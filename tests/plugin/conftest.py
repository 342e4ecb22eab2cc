import os
import subprocess
from xml.sax.saxutils import escape

import pytest
from lxml import etree

from elan_mouthgest.recognizer.install import install_plugin

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


class Elan:
    """Starts the installed plugin as ELAN 7.0 does."""

    def __init__(self, folder):
        self.folder = folder
        self.plugin = install_plugin(folder)
        self.description = etree.parse(self.plugin / "mouthgest.cmdi").find("Components/RECOGNIZER")
        self.result = folder / "result ü.xml"

    def tier_file(self, name, rows):
        """Times in seconds, labels not escaped, and no trace of the tier's name."""
        spans = "".join(
            f'\t<span start="{start / 1000:.3f}" end="{end / 1000:.3f}"><v>{label}</v></span>\n'
            for start, end, label in rows
        )
        path = self.folder / f"{name}.xml"
        text = f'{DECLARATION}\n<TIER columns="tier_1">\n{spans}</TIER>\n'
        path.write_text(text, encoding="utf-8")
        return path

    def start(self, **given):
        declared = self.description.xpath("input | output | textparam | numparam")
        values = {node.text: node.get("default", "") for node in declared} | {"tiers": self.result}
        assert given.keys() <= values.keys()
        lines = [
            f'<param name="{name}">{escape(str(value))}</param>' for name, value in (values | given).items()
        ]
        command = self.description.find("recognizer").get("runWin" if os.name == "nt" else "runLinux")
        process = subprocess.Popen(
            command.split(),
            cwd=self.plugin,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        with process.stdin:
            process.stdin.write("\n".join([DECLARATION, "<PARAM>", *lines, "</PARAM>"]).encode())
        return process

    def run(self, **given):
        """The lines of ELAN's report."""
        with self.start(**given) as process:
            return process.stdout.read().decode("ascii").splitlines()

    def tiers(self):
        """The result as ELAN would make tiers of it."""
        tier = etree.parse(self.result).find("TIER")
        return {
            name: [(int(span.get("start")), int(span.get("end")), span[column].text) for span in tier]
            for column, name in enumerate(tier.get("columns").split())
        }


@pytest.fixture
def elan(tmp_path):
    folder = tmp_path / "Jörgs ELAN 7.0" / "extensions"
    folder.mkdir(parents=True)
    return Elan(folder)
