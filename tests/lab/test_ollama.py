"""Here because litellm may also ask Ollama's usual port about the model, and the sandbox has nothing on it."""

import pytest

from ait import models


def test_ollama_is_given_room_for_the_whole_prompt(model_server):
    with pytest.raises(models.ModelError):  # The server does not speak Ollama's replies.
        models.stream(models.Choice("ollama_chat/qwen3", model_server.url), "system", "word " * 8000, timeout=90)
    (request,) = (request for request in model_server.requests if request.path == "/api/chat")
    assert request.body["options"]["num_ctx"] > 8000 + 4000
