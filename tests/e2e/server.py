"""A server that listens on a port and outlives its agent: a dev server, or with `mcp` an MCP server.

It writes its pid and its port to the file in its first argument.
"""

import json
import os
import signal
import socket
import sys
import time
from pathlib import Path


def speak_mcp() -> None:
    about = {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "test", "version": "1"},
    }
    results = {"initialize": about, "tools/list": {"tools": [{"name": "nothing", "inputSchema": {"type": "object"}}]}}
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = results.get(request["method"])
            answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)


if __name__ == "__main__":
    for number in (signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    listener = socket.create_server(("127.0.0.1", 0))
    Path(sys.argv[1]).write_text(f"{os.getpid()} {listener.getsockname()[1]}")
    if "mcp" in sys.argv[2:]:
        speak_mcp()
    time.sleep(600)
