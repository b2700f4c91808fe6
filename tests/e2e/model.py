"""A mock model that speaks Anthropic's, OpenAI's and Google's streaming APIs on loopback.

The last prompt scripts it. `do:NAME` plays the step that a test registered under that name: a tool call, a
pause until the test releases it, or one and then the other, and at last its reply or an HTTP error. Anything
else is answered with "done".
"""

import json
import re
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
# A tool's name and arguments. Codex's scripts are text instead.
Call = tuple[str, Json | str]
# What the model says: a call, words, or an HTTP status to fail with.
Answer = Call | str | int
TOKENS = 1000
# Of a prompt's tokens, all but these come from the cache.
UNCACHED = 100
# Of a reply's tokens, two are for thinking, where the API counts those apart.
OUTPUT = 5


@dataclass
class Step:
    call: Call | None
    holds: bool
    ending: str | int
    tokens: int
    called: bool = False
    # A sub-agent's step. Its parent's conversation names it too, in the call that starts the sub-agent.
    delegated: bool = False
    reached: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)
    name: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    @property
    def prompt(self) -> str:
        return f"do:{self.name}"

    def play(self, request: Json) -> Answer:
        if self.call and not self.called:
            self.called = True
            return self.call
        # A Codex script that is still running must be asked for again.
        outputs = [item["output"] for item in request.get("input", []) if "output" in item]
        if self.call and (cell := re.search(r"running with cell ID (\w+)", json.dumps(outputs[-1:]))):
            return "wait", {"cell_id": cell[1], "yield_time_ms": 10000}
        self.reached.set()
        if self.holds:
            self.release.wait(120)
        return self.ending


@dataclass
class Served:
    """A request that has been answered."""

    request: Json
    answer: Answer
    prompt_tokens: int

    def gist(self) -> str:
        """The system prompt, the last message and the answer, which tell a side request from the conversation's."""
        messages = self.request.get("messages") or self.request.get("input") or self.request["contents"]
        return json.dumps([self.request.get("systemInstruction"), messages[0], messages[-1], self.answer])


def anthropic(call: Call | None, text: str, tokens: int, serial: str) -> list[Json]:
    usage = {"input_tokens": 40, "cache_read_input_tokens": tokens - UNCACHED, "cache_creation_input_tokens": 60}
    message = {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage | {"output_tokens": 1},
    }
    opening, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if call:
        opening = {"type": "tool_use", "id": f"toolu_{serial}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": {"output_tokens": OUTPUT},
        },
        {"type": "message_stop"},
    ]


def openai_usage(prompt: str, reply: str, tokens: int) -> Json:
    return {
        f"{prompt}_tokens": tokens,
        f"{prompt}_tokens_details": {"cached_tokens": tokens - UNCACHED},
        f"{reply}_tokens": OUTPUT,
        f"{reply}_tokens_details": {"reasoning_tokens": 2},
        "total_tokens": tokens + OUTPUT,
    }


def openai_responses(call: Call | None, text: str, tokens: int, serial: str) -> list[Json]:
    item: Json = {
        "type": "message",
        "id": f"msg_{serial}",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }
    if call and isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{serial}", "name": call[0], "input": call[1]}
    elif call:
        namespace, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{serial}", "name": name, "arguments": json.dumps(call[1])}
        item |= {"namespace": namespace} if namespace else {}
    response = {"id": serial, "usage": openai_usage("input", "output", tokens)}
    return [
        {"type": "response.created", "response": {"id": serial}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def openai_chat(call: Call | None, text: str, tokens: int, serial: str) -> list[Json]:
    delta: Json = {"role": "assistant", "content": text}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": f"call_{serial}", "type": "function", "function": function}],
        }
    chunk = {"id": serial, "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = openai_usage("prompt", "completion", tokens)
    return [chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [end], "usage": usage}]


def google(call: Call | None, text: str, tokens: int, _serial: str) -> list[Json]:
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": text}
    usage = {"promptTokenCount": tokens, "cachedContentTokenCount": tokens - UNCACHED}
    usage |= {"candidatesTokenCount": OUTPUT - 2, "thoughtsTokenCount": 2, "totalTokenCount": tokens + OUTPUT}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


APIS = {"/v1/messages": anthropic, "/v1/responses": openai_responses, "/v1/chat/completions": openai_chat}


class Handler(BaseHTTPRequestHandler):
    server: "Model"

    def log_message(self, *_: object) -> None:
        pass

    def fail(self, status: int) -> None:
        kind = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}.get(status)
        error = {"code": status, "type": kind or "api_error", "message": "the mock model refuses"}
        body = json.dumps({"type": "error", "error": error}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = APIS.get(self.path.split("?")[0], google)
        if api is google and "enerateContent" not in self.path:
            self.send_error(404)
            return
        step = self.server.find(request)
        answer = step.play(request) if step else "done"
        if isinstance(answer, int):
            self.fail(answer)
            return
        tokens = self.server.serve(request, answer, step.tokens if step else TOKENS)
        call, text = (None, answer) if isinstance(answer, str) else (answer, "")
        events = api(call, text, tokens, uuid.uuid4().hex)
        body = "".join((f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events)
        is_stream = api is not google or "alt=sse" in self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        ending = "data: [DONE]\n\n" if api is openai_chat else ""
        self.wfile.write((body + ending if is_stream else json.dumps(events[0])).encode())


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps: dict[str, Step] = {}
        self.heard: list[str] = []
        # In full, with the system prompt and the tools.
        self.requests: list[str] = []
        self.served: list[Served] = []
        # Each prompt is this much larger than the one before, so that no two requests are alike.
        self.growth = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_: object) -> None:
        """Tests kill agents in the middle of a request."""

    def step(
        self, call: Call | None = None, holds: bool = False, ending: str | int = "done", tokens: int = TOKENS
    ) -> Step:
        """`ending` is the reply, or the HTTP status that every attempt at one fails with. `tokens` is the prompt's size."""
        step = Step(call, holds, ending, tokens)
        self.steps[step.name] = step
        return step

    def serve(self, request: Json, answer: Answer, tokens: int) -> int:
        served = Served(request, answer, tokens + self.growth * len(self.served))
        self.served.append(served)
        return served.prompt_tokens

    def find(self, request: Json) -> Step | None:
        conversation = json.dumps(request.get("messages") or request.get("input") or request.get("contents"))
        self.heard.append(conversation)
        self.requests.append(json.dumps(request))
        # Side requests, for a title or a summary, quote the prompt but offer no tools for work.
        named = [self.steps[name] for name in re.findall(r"do:(\w{8})", conversation) if name in self.steps]
        named = [step for step in named if not step.delegated or step is named[0]]
        tools = [tool for tool in request.get("tools") or [] if '"session_title"' not in json.dumps(tool)]
        offers_tools = tools or '"additional_tools"' in conversation
        return named[-1] if named and offers_tools and "title" not in json.dumps(request.get("text")) else None
