import subprocess
import sys

import pytest


@pytest.fixture
def command():
    """Runs the program as a user does."""

    def run(*arguments, **options):
        program = [sys.executable, "-m", "elan_mouthgest", *map(str, arguments)]
        return subprocess.run(program, capture_output=True, text=True, check=False, timeout=300, **options)

    return run
