"""A scripted model on loopback. It speaks Anthropic's, OpenAI's and Google's streaming formats."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    """A reply that calls a tool. Text for `input` makes one of Codex's custom calls."""

    tool: str
    input: dict | str
    namespace: str | None = None


class Model(ThreadingHTTPServer):
    """`requests` holds the text of each request, but for those that ask for a title or the like."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.bodies = []
        # What Gemini CLI is told that its context holds, and what it gets for a summary.
        self.tokens, self.summary = 10, "Done."
        self._cue, self._replies = "", []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, cue, *replies):
        """Answer the next requests that contain `cue` with these, and any other with "Done."

        A reply is text, a `Call`, or a function that returns one when its time comes.
        """
        self._cue, self._replies = cue, list(replies)

    def received(self, text):
        return [request for request in self.requests if text in request]

    def answer(self, body):
        self.bodies.append(body)
        has_tools = body.get("tools") or "additional_tools" in _strings(body)
        if not has_tools or "thread_title" in str(body.get("client_metadata")):
            return self.summary
        self.requests.append(text := "\n".join(_strings(body)))
        reply = self._replies.pop(0) if self._replies and self._cue in text else "Done."
        return reply() if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        formats = {"/messages": _anthropic, "/responses": _openai, "GenerateContent": _google}
        events = next((each for end, each in formats.items() if path.endswith(end)), None)
        if path.endswith(":generateContent"):
            self._send("application/json", json.dumps(*_google(self.server.answer(body), 0)))
        elif events:
            stream = events(self.server.answer(body), len(self.server.bodies))
            stream[0].get("usageMetadata", {})["promptTokenCount"] = self.server.tokens
            self._send("text/event-stream", "".join(map(_event, stream)))
        else:
            self.send_error(404)

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for each in value for text in _strings(each)]
    return [value] if isinstance(value, str) else []


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _anthropic(reply, number):
    usage = {"input_tokens": 10, "output_tokens": 1}
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    reason = "tool_use" if isinstance(reply, Call) else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(reply, number):
    if isinstance(reply, Call):
        item = {"name": reply.tool, "namespace": reply.namespace, "call_id": f"call_{number}"}
        if isinstance(reply.input, str):
            item |= {"type": "custom_tool_call", "input": reply.input}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(reply.input)}
    else:
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    response = {"id": f"resp_{number}", "status": "completed", "output": [item], "usage": usage}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _google(reply, _):
    if isinstance(reply, Call):
        part = {"functionCall": {"name": reply.tool, "args": reply.input}}
    else:
        part = {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11}
    return [{"candidates": [candidate], "usageMetadata": usage}]
