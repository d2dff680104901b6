from importlib import import_module

import pytest

from ait.capture import processes


@pytest.fixture(params=["linux", "portable"])
def system(request, monkeypatch):
    """Runs a test once through /proc and once through psutil, as on macOS."""
    if request.param == "linux" and not processes._system().__name__.endswith("linux"):
        pytest.skip("there is no /proc here")
    module = import_module(f"ait.capture.processes.{request.param}")
    monkeypatch.setattr(processes, "_system", lambda: module)
    return request.param
