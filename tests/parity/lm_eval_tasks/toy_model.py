"""A server with vLLM's routes, whose every reply follows from its request."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

START = "<s>"


def chance(*parts):
    return zlib.crc32(repr(parts).encode())


def split(text):
    return re.findall(r"<s>|\s*\w+|\s*\S|\s+", text)


def write(prompt, body):
    """Gets most sums right and copies most words. The settings change which."""
    luck = chance(prompt, body["temperature"] * 1.0, body.get("top_k"))
    if sums := re.findall(r"(\d+) \+ (\d+)", prompt):
        total = sum(map(int, sums[-1])) + (luck % 4 == 0)
        opening = [" It is", " It is", " I make it", "\n\nIt is"][luck // 4 % 4]
        text = f"{opening} {total}.\n\nQuestion: What is 1 + 1?"
    else:
        words = prompt.split("Repeat: ")[-1].split()
        text = " ".join(word if chance(luck, word) % 9 else "um" for word in words) + "\nmore"
    text = "".join(split(text)[: body["max_tokens"]])
    for stop in body.get("stop", []):
        text = text.split(stop)[0]
    return text


def weigh(tokens):
    """Each token's log-probability goes by the two before it. Their sums are exact."""
    values, tops = [None], [None]
    for at, token in enumerate(tokens[1:], 1):
        luck = chance(tokens[max(at - 2, 0) : at + 1])
        values.append(-(luck % 4096 + 2) / 1024)
        tops.append({token: values[-1]} | ({} if luck // 4096 % 3 else {"<other>": -1 / 1024}))
    return {"tokens": tokens, "token_logprobs": values, "top_logprobs": tops}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        self.reply({"bos_token": START, "eos_token": START})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/tokenize":
            return self.reply({"tokens": [self.server.id_of(t) for t in split(body["prompt"])]})
        self.server.count()
        prompt = body.get("prompt")
        if isinstance(prompt, list):
            ids = prompt[0] if isinstance(prompt[0], list) else prompt
            prompt = [self.server.tokens[each] for each in ids]
        if "messages" in body:
            turns = "".join(f"<{turn['role']}>{turn['content']}" for turn in body["messages"])
            choice = {"message": {"role": "assistant", "content": write(turns, body)}}
        elif body.get("echo"):
            tokens = [*(split(prompt) if isinstance(prompt, str) else prompt), "."]
            choice = {"text": "".join(tokens), "logprobs": weigh(tokens)}
        else:
            choice = {"text": write("".join(prompt), body)}
        return self.reply({"choices": [{"index": 0, "finish_reason": "stop", **choice}]})

    def reply(self, content):
        text = json.dumps(content).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


class ToyModel(ThreadingHTTPServer):
    """While `stall_after` is a number, later requests wait until `released` is set."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.tokens, self.lock = ["<unused>", START], threading.Lock()
        self.ids = {START: 1}
        self.asked, self.stall_after = 0, None
        self.stalled, self.released = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def id_of(self, token):
        with self.lock:
            if token not in self.ids:
                self.ids[token] = len(self.tokens)
                self.tokens.append(token)
            return self.ids[token]

    def count(self):
        with self.lock:
            self.asked += 1
            stalls = self.stall_after is not None and self.asked > self.stall_after
        if stalls:
            self.stalled.set()
            self.released.wait()

    def handle_error(self, *_):
        """A client that is killed drops its connections."""
