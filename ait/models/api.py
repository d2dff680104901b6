"""A model's API, through litellm."""

import asyncio
import atexit
import gc
import os
import re
import time
import warnings
from collections.abc import AsyncGenerator, Generator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

from ait.models.choice import Choice
from ait.models.invocation import AnswerPiece

_BEFORE_IMPORT = {
    # Otherwise litellm fetches price lists and tokenizers, and loads any .env above the package.
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
    # Its log lines repeat the server's errors, keys included.
    "LITELLM_LOG": "CRITICAL",
}
_WINDOW_STEP = 8192


@cache
def load() -> Any:
    os.environ.update(_BEFORE_IMPORT)
    # The import makes many objects that all stay, and the collector would go over them again and again.
    collects = gc.isenabled()
    gc.disable()
    try:
        import litellm
    finally:
        gc.freeze()
        if collects:
            gc.enable()
    litellm.suppress_debug_info = True
    return litellm


@cache
def _runner() -> asyncio.Runner:
    """Only a task can be stopped in mid-read. One loop serves all calls, since litellm keeps connections on it."""
    runner = asyncio.Runner()
    atexit.register(runner.close)
    return runner


def pieces(choice: Choice, system: str, prompt: str, timeout: float) -> Generator[AnswerPiece, None, None]:
    load()
    # litellm's own timeout is per read, which a dripping stream outlives.
    deadline = time.monotonic() + timeout
    answer = arriving(choice, system, prompt, timeout)

    async def next_in_time() -> AnswerPiece | None:
        async with asyncio.timeout(deadline - time.monotonic()):
            piece = await anext(answer, None)
        # Ctrl-C cancels this task, and a step that was just finishing can swallow that.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        return piece

    async def close() -> None:
        await answer.aclose()

    try:
        while True:
            with warnings.catch_warnings(action="ignore"):  # They are about litellm's own types.
                piece = _runner().run(next_in_time())
            if piece is None:
                return
            yield piece
    finally:
        _runner().run(close())


async def arriving(choice: Choice, system: str, prompt: str, timeout: float) -> AsyncGenerator[AnswerPiece, None]:
    chunks = None
    try:
        chunks = await load().acompletion(**_request(choice, system, prompt), timeout=timeout + 1)
        async for chunk in chunks:
            if chunk.choices:
                piece = chunk.choices[0]
                yield AnswerPiece(
                    piece.delta.content or "",
                    limited=piece.finish_reason in ("length", "content_filter"),
                    thinking=bool(getattr(piece.delta, "reasoning_content", None)),
                )
            if usage := getattr(chunk, "usage", None):
                yield AnswerPiece(
                    model=choice.model,
                    input_tokens=usage.prompt_tokens,
                    output_tokens=usage.completion_tokens,
                    cost=_cost(choice, usage),
                    thinking=bool(getattr(usage.completion_tokens_details, "reasoning_tokens", 0)),
                )
        # The chunks say "stop" even when the server never did.
        if chunks.received_finish_reason or chunks.intermittent_finish_reason:
            yield AnswerPiece(done=True)
    except TimeoutError:
        raise
    except Exception as error:  # litellm lets its providers' own exceptions through.
        yield AnswerPiece(error=_complaint(error), retry_after=_retry_after(error))
    finally:
        if chunks is not None:
            await chunks.aclose()


def _request(choice: Choice, system: str, prompt: str) -> dict[str, Any]:
    instructions: dict[str, Any] = {"role": "system", "content": system}
    if "claude" in choice.model:
        instructions["cache_control"] = {"type": "ephemeral"}  # Other vendors cache a stable prefix unasked.
    keyless = choice.api_base and choice.model.startswith("openai/") and not os.environ.get("OPENAI_API_KEY")
    request = {
        "model": choice.model,
        "messages": [instructions, {"role": "user", "content": prompt}],
        "api_base": choice.api_base,
        "api_key": "unused" if keyless else None,  # A local server needs none, but the client insists.
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_retries": 0,
        "drop_params": True,
    }
    if choice.model.startswith("ollama"):
        # Ollama silently drops what exceeds its small default window. Whole steps keep it from reloading the model.
        request["num_ctx"] = _WINDOW_STEP * (2 + len(system + prompt) // 3 // _WINDOW_STEP)
    return request


def _complaint(error: Exception) -> str:
    """litellm calls whatever it does not know a connection error, and adds a traceback whose words mislead."""
    words, _, traceback = str(error).partition("Traceback (most recent call last)")
    cause = re.findall(r"(?m)^[\w.]*?(\w+Error): ", traceback)[-1:]
    return ": ".join([*cause, type(error).__name__, words])


def _retry_after(error: Exception) -> float | None:
    """The header holds seconds or a date."""
    headers = getattr(error, "litellm_response_headers", None) or {}
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


def _cost(choice: Choice, usage: Any) -> float | None:
    if isinstance(reported := getattr(usage, "cost", None), int | float) and reported >= 0:
        return float(reported)
    try:
        return float(sum(load().cost_per_token(choice.model, usage_object=usage)))
    except Exception:  # What litellm raises for a model with no listed price.
        return None
