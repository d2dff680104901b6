"""Qwen Code as a reviewer."""

import re
from pathlib import Path
from typing import Any

from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put
from ait.models.project_settings import OF_THE_RUNTIME
from ait.patterns import word_set

# It has no switch for all tools. One that a later version adds is offered, but `--max-tool-calls=0` never runs it.
_TOOLS = word_set("""
    agent artifact ask_user_question create_sub_session cron_create cron_delete cron_list display_image edit
    enter_plan_mode enter_worktree exec exit_plan_mode exit_worktree get_goal glob grep_search image_gen list_agents
    list_directory loop_wakeup lsp monitor notebook_edit propose_goal read_file read_mcp_resource record_artifact
    record_source report_findings run_shell_command save_memory send_message skill task_create task_list task_stop
    task_update team_create team_delete todo_write tool_call tool_search update_goal web_fetch web_search workflow
    write_file zoom_image
""")
_REPEATED = ("--auth-type", "--openai-base-url", "--proxy")


def _endpoint(account: Account) -> str:
    return account.flag("--openai-base-url") or "the model's provider"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    (project := scratch / "qwen").mkdir()
    argv = [
        *account.program,
        *("--safe-mode", "--max-tool-calls=0", f"--exclude-tools={','.join(sorted(_TOOLS))}"),
        *("--chat-recording=false", "--openai-logging=false", "--output-format=stream-json"),
        "--include-partial-messages",
        # It leaves a marker in the user's home for each folder of logs that it hears of, so this one never changes.
        f"--openai-logging-dir={scratch.parent / 'no-logs'}",
        *([f"--model={model}"] if model else account.repeat("--model")),
        *account.repeat(*_REPEATED),
    ]
    env = {
        "QWEN_SYSTEM_MD": put(scratch / "system.md", system),
        "QWEN_RUNTIME_DIR": str(scratch / "runtime"),
        "QWEN_SANDBOX": "false",
        "QWEN_CODE_NO_RELAUNCH": "true",
        # It tries a failed call again for many minutes, and only its own measurements say why. They go to us alone.
        "QWEN_TELEMETRY_ENABLED": "true",
        "QWEN_TELEMETRY_TARGET": "local",
        "QWEN_TELEMETRY_OUTFILE": "/dev/stderr",
        "QWEN_TELEMETRY_LOG_PROMPTS": "false",
        "OTEL_BLRP_SCHEDULE_DELAY": "200",
    }
    if key := account.flag("--openai-api-key"):
        env["OPENAI_API_KEY"] = key
    return Launch(argv, account.env | env, str(project))


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"event": {"delta": {"type": "text_delta", "text": str(text)}}} if not text.startswith("[API Error: "):
            return AnswerPiece(text)
        case {"event": {"delta": {"type": "thinking_delta"}}}:
            return AnswerPiece(thinking=True)
        case {"event": {"content_block": {"type": "tool_use"}}}:
            return AnswerPiece(error="The model asked for a tool.")
        case {"type": "system", "subtype": "init", "model": str(model)}:
            return AnswerPiece(model=model)
        case {"type": "system", "subtype": "retry", "data": {"preserveText": True}}:
            # It asks for the rest of a reply that broke off, and does not say whether that ever came.
            return AnswerPiece(limited=True)
        case {"stderr": str(line)} if failure := re.fullmatch(r' +"error_message": "(.+)",?', line):
            return AnswerPiece(error=failure[1])
        case {"type": "result", "error": {"message": str(message)}}:
            return AnswerPiece(error=message)
        case {"type": "result", "is_error": False, "result": str(text), "usage": dict(tokens)}:
            return AnswerPiece(
                "", "", tokens.get("input_tokens", 0), tokens.get("output_tokens", 0), whole=text, done=True
            )
    return AnswerPiece()


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    options={"-m": "--model"} | {name: name for name in ("--model", "--openai-api-key", *_REPEATED)},
    project_files=(".qwen/settings.json", ".qwen/.env", ".env"),
    harmless=(
        r"\$\w+|general|ui|ide|context|tools|permissions|mcp|mcpServers|hooks|memory|skills|output|privacy|model\.name"
        rf"|(?!(?:QWEN|OPENAI|DASHSCOPE|BAILIAN|ANTHROPIC|GEMINI|GOOGLE)_|(?:{OF_THE_RUNTIME})$)[A-Z0-9_]+"
    ),
    spans_vendors=True,
)
