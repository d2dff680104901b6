"""Shorten the vendors' system prompts and tool descriptions in recorded transcripts.

They are most of each file's size and are not ours to redistribute. Every record
and key stays; the conversation itself is untouched.
"""

import json
from pathlib import Path

LONG, KEEP = 80, 24
BOILERPLATE = {
    "api-request-shape",
    "api-request-blob",
    "attachment",  # Claude Code
    "session_meta",
    "world_state",
    "turn_context",  # Codex
    "system.message",  # Copilot CLI
}


def is_boilerplate(record):
    payload = record.get("payload") or {}
    if (record.get("attachment") or {}).get("type") == "queued_command":
        return False
    return (
        record.get("type") in BOILERPLATE
        or (record.get("message") or {}).get("role") == "system"
        or payload.get("role") == "developer"
        or payload.get("type") == "thread_settings_applied"
        or "<environment_context>" in json.dumps(payload.get("content"))
    )


def shorten(value):
    if isinstance(value, dict):
        return {key: shorten(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shorten(item) for item in value]
    if isinstance(value, str) and len(value) > LONG:
        return value[:KEEP] + "[trimmed]"
    return value


def trim(path):
    lines = []
    for line in Path(path).read_text().splitlines():
        record = json.loads(line)
        lines.append(
            json.dumps(shorten(record), separators=(",", ":"), ensure_ascii=False) if is_boilerplate(record) else line
        )
    Path(path).write_text("\n".join(lines) + "\n")
