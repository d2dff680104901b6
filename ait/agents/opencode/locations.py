"""Where opencode keeps its databases."""

import os
from pathlib import Path

from ait.capture.sessions.candidates import written_since


def databases(data: Path, named: str) -> list[Path]:
    """`named` is `OPENCODE_DB`. A build of another channel has its own database, which counts while it is open."""
    if named:
        return [data / named]
    channels = (file for file in written_since(data, 0, (".db",)) if file.name.startswith("opencode-"))
    return [data / "opencode.db", *sorted(file for file in channels if os.path.exists(f"{file}-wal"))]
