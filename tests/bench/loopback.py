"""A JSON server on a loopback port, for sections that count what a model is asked."""

import asyncio
import json
import re
import threading


def serve(answer):
    """Gives the address. `answer(path, request)` returns the reply, or None for a 404."""

    async def converse(reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                size = re.search(rb"content-length: *(\d+)", head.lower())
                request = json.loads(await reader.readexactly(int(size[1]))) if size else None
                reply = answer(head.split()[1].decode(), request)
                body = json.dumps(reply).encode()
                writer.write(
                    b"HTTP/1.1 %d -\r\nContent-Type: application/json\r\n"
                    b"Content-Length: %d\r\n\r\n%s"
                    % (404 if reply is None else 200, len(body), body)
                )
        except (asyncio.IncompleteReadError, ConnectionResetError):
            writer.close()

    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(asyncio.start_server(converse, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"
