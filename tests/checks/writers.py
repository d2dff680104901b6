"""Writes scripted sessions in each agent's own transcript format."""

import json

from tests.checks.scripts import ROOT


def _lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _tool(step, names, path_key="file_path", old_key="old_string", new_key="new_string"):
    arguments = {
        "$": {"command": step.head},
        "~": {path_key: step.path, old_key: step.side("+"), new_key: step.side("-")},
        "+": {path_key: step.path, "content": step.body},
        "&": {"description": step.head, "prompt": step.head},
    }
    return names["$~+&".index(step.sign)], arguments[step.sign], step.body if step.sign in "$&" else "Done."


def claude(steps):
    def record(role, content):
        message = {"role": role, "content": content}
        return {"parentUuid": None, "sessionId": "s1", "cwd": ROOT, "type": role, "message": message}

    records = []
    for at, step in enumerate(steps):
        if step.sign == ">":
            records.append(record("user", step.text))
        elif step.sign == "<":
            records.append(record("assistant", [{"type": "text", "text": step.text}]))
        else:
            name, arguments, output = _tool(step, ("Bash", "Edit", "Write", "Task"))
            output = f"Exit code {step.exit_code}\n{output}" if step.exit_code else output
            result = {"type": "tool_result", "tool_use_id": f"t{at}", "content": output, "is_error": step.exit_code > 0}
            records.append(
                record("assistant", [{"type": "tool_use", "id": f"t{at}", "name": name, "input": arguments}])
            )
            records.append(record("user", [result]))
    return _lines(records)


def codex(steps):
    records = [{"type": "session_meta", "payload": {"id": "s1", "cwd": ROOT}}]

    def add(kind, **payload):
        records.append({"type": kind, "payload": payload})

    for at, step in enumerate(steps):
        call = {"call_id": f"t{at}"}
        if step.sign in "><":
            add("event_msg", type="user_message" if step.sign == ">" else "agent_message", message=step.text)
        elif step.sign in "$&":
            name, arguments = (
                ("exec_command", {"cmd": step.head}) if step.sign == "$" else ("spawn_agent", {"message": step.head})
            )
            status = f"Wall time: 0.1 seconds\nProcess exited with code {step.exit_code}\nOutput:\n" * (
                step.sign == "$"
            )
            add("response_item", type="function_call", name=name, arguments=json.dumps(arguments), **call)
            add("response_item", type="function_call_output", output=status + step.body, **call)
        else:
            added = "\n".join(f"+{line}" for line in step.body.splitlines())
            patch = (
                f"Update File: {step.head}\n@@\n{step.body}" if step.sign == "~" else f"Add File: {step.head}\n{added}"
            )
            add(
                "response_item",
                type="custom_tool_call",
                name="apply_patch",
                input=f"*** Begin Patch\n*** {patch}\n*** End Patch\n",
                **call,
            )
            add(
                "response_item",
                type="custom_tool_call_output",
                output="Success. Updated the following files:\n",
                **call,
            )
    return _lines(records)


def gemini(steps):
    records = [{"sessionId": "s1", "projectHash": "0" * 64, "startTime": "2026-01-01T00:00:00Z"}]
    for at, step in enumerate(steps):
        message = {"id": f"m{at}", "type": "user" if step.sign == ">" else "gemini", "content": step.text}
        if step.sign not in "><":
            name, arguments, output = _tool(step, ("run_shell_command", "replace", "write_file", "invoke_agent"))
            if step.sign == "$":
                output = f"Output: {output or '(empty)'}" + f"\nExit Code: {step.exit_code}" * (step.exit_code > 0)
            result = [{"functionResponse": {"id": f"t{at}", "name": name, "response": {"output": output}}}]
            call = {"id": f"t{at}", "name": name, "args": arguments, "status": "success", "result": result}
            message |= {"content": "", "toolCalls": [call]}
        records.append(message)
    return _lines(records)


def opencode(steps):
    messages = []
    for at, step in enumerate(steps):
        part = {"id": f"prt_{at}", "type": "text", "text": step.text}
        if step.sign not in "><":
            name, arguments, output = _tool(
                step, ("bash", "edit", "write", "task"), "filePath", "oldString", "newString"
            )
            state = {"status": "completed", "input": arguments, "output": output, "metadata": {"exit": step.exit_code}}
            part = {"id": f"prt_{at}", "type": "tool", "tool": name, "callID": f"t{at}", "state": state}
        messages.append(
            {"info": {"id": f"msg_{at}", "role": "user" if step.sign == ">" else "assistant"}, "parts": [part]}
        )
    return json.dumps({"info": {"id": "ses_1", "directory": ROOT}, "messages": messages}, indent=2) + "\n"


WRITERS = {"claude": claude, "codex": codex, "gemini": gemini, "opencode": opencode}
