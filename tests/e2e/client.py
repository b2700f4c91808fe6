"""A program that is driven in lines of JSON, as an editor drives an agent."""

import json
import subprocess
import threading
from collections.abc import Callable

from model import Json
from sealed import SealedTest


class Client:
    def __init__(self, test: SealedTest, *command: str, **options: object) -> None:
        self.test, self.count = test, 0
        self.heard: list[Json] = []
        self.process = test.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        for line in self.process.stdout:
            self.heard += [json.loads(line)] if line.startswith("{") else []

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def take(self, fits: Callable[[Json], object]) -> Json:
        message = self.test.until("a message", lambda: next(filter(fits, self.heard), None))
        self.heard.remove(message)
        return message

    def post(self, method: str, **parameters: object) -> int:
        self.count += 1
        self.send({"jsonrpc": "2.0", "id": self.count, "method": method, "params": parameters})
        return self.count

    def call(self, method: str, **parameters: object) -> Json:
        number = self.post(method, **parameters)
        return self.take(lambda message: message.get("id") == number and "method" not in message)["result"]
