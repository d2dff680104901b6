"""The event streams of Anthropic Messages, OpenAI Responses, OpenAI Chat Completions and Gemini.

Each takes a lazy sequence of Say, Think and Call steps, the model's name, and why the reply ends:
`stop`, `tools` or `limit`.
"""

import itertools
import json
import re
import time
import uuid

from tests.support.model_steps import Call, Say, Think

INPUT_TOKENS, OUTPUT_TOKENS = 1200, 60
REPORTED_COST = {}
"""What a router adds to a chat's usage."""
SIGNATURE = "bW9jaw=="


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def paced(step):
    words = re.findall(r"\s*\S+\s*", step.text)
    for word in words:
        yield word
        if step.seconds:
            time.sleep(step.seconds / len(words))


def anthropic_message(model, content, stop_reason):
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1},
    }


def anthropic(steps, model, ending):
    yield {"type": "message_start", "message": anthropic_message(model, [], None)}
    for index, step in enumerate(steps):
        if isinstance(step, Think):
            block = {"type": "thinking", "thinking": "", "signature": ""}
            deltas = ({"type": "thinking_delta", "thinking": word} for word in paced(step))
        elif isinstance(step, Say):
            block = {"type": "text", "text": ""}
            deltas = ({"type": "text_delta", "text": word} for word in paced(step))
        else:
            block = {"type": "tool_use", "id": new_id("toolu"), "name": step.name, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}]
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        if isinstance(step, Think):
            delta = {"type": "signature_delta", "signature": SIGNATURE}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = {"stop": "end_turn", "tools": "tool_use", "limit": "max_tokens"}[ending]
    yield {"type": "message_delta", "usage": {"output_tokens": OUTPUT_TOKENS}, "delta": {"stop_reason": reason}}
    yield {"type": "message_stop"}


def responses(steps, model, ending):
    response = {"id": new_id("resp"), "model": model, "created_at": int(time.time())}
    yield {"type": "response.created", "response": response}
    for index, step in enumerate(steps):
        at = {"output_index": index, "item_id": new_id("item")}
        item = {"id": at["item_id"]}
        if isinstance(step, Think):
            item.update(type="reasoning", summary=[])
            yield {"type": "response.output_item.added", "item": item, **at}
            yield {"type": "response.reasoning_summary_part.added", "summary_index": 0, **at}
            for word in paced(step):
                yield {"type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": word, **at}
            item["summary"] = [{"type": "summary_text", "text": step.text}]
        elif isinstance(step, Say):
            phase = "commentary" if ending == "tools" else "final_answer"
            item.update(type="message", role="assistant", content=[], phase=phase)
            yield {"type": "response.output_item.added", "item": item, **at}
            for word in paced(step):
                yield {"type": "response.output_text.delta", "content_index": 0, "delta": word, **at}
            item["content"] = [{"type": "output_text", "text": step.text}]
        elif isinstance(step.arguments, str):
            item.update(type="custom_tool_call", call_id=new_id("call"), name=step.name, input=step.arguments)
        else:
            arguments = json.dumps(step.arguments)
            item.update(type="function_call", call_id=new_id("call"), name=step.name, arguments=arguments)
        yield {"type": "response.output_item.done", "item": item, **at}
    response["usage"] = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    if ending == "limit":
        response["incomplete_details"] = {"reason": "max_output_tokens"}
    yield {"type": "response.incomplete" if ending == "limit" else "response.completed", "response": response}


def chat(steps, model, ending):
    base = {"id": new_id("chatcmpl"), "object": "chat.completion.chunk", "created": int(time.time()), "model": model}

    def chunk(delta, finish=None):
        return {**base, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant"})
    calls = itertools.count()
    for step in steps:
        if isinstance(step, Call):
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            call = {"index": next(calls), "id": new_id("call"), "type": "function", "function": function}
            yield chunk({"tool_calls": [call]})
        else:
            for word in paced(step):
                yield chunk({"reasoning_content" if isinstance(step, Think) else "content": word})
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    yield {
        **chunk({}, {"stop": "stop", "tools": "tool_calls", "limit": "length"}[ending]),
        "usage": usage | REPORTED_COST,
    }
    yield "[DONE]"


def gemini_chunk(part, **candidate):
    return {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, **candidate}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def gemini(steps, _model, ending):
    for step in steps:
        if isinstance(step, Think):  # Gemini sends each thought whole.
            for _ in range(max(1, int(step.seconds / 2))):
                yield gemini_chunk({"text": step.text, "thought": True})
                time.sleep(min(2, step.seconds))
        elif isinstance(step, Say):
            for word in paced(step):
                yield gemini_chunk({"text": word})
        else:
            call = {"name": step.name, "args": step.arguments}
            yield gemini_chunk({"functionCall": call, "thoughtSignature": SIGNATURE})
    yield gemini_chunk({"text": ""}, finishReason="MAX_TOKENS" if ending == "limit" else "STOP")


STREAMS = {
    "/messages": anthropic,
    "/responses": responses,
    "/chat/completions": chat,
    ":streamGenerateContent": gemini,
}
