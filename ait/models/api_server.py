"""The process that `shared_api` starts, with the listening socket as its standard input and that one's path."""

import asyncio
import os
import pickle
import socket
import sys
from contextlib import aclosing, suppress

from ait import log
from ait.models import api
from ait.models.shared_api import LENGTH_BYTES


async def _answer(call: bytes, writer: asyncio.StreamWriter) -> None:
    try:
        async with aclosing(api.arriving(*pickle.loads(call))) as arriving:
            async for piece in arriving:
                writer.write(pickle.dumps(piece))
                await writer.drain()
        writer.write(pickle.dumps(None))
    finally:
        writer.close()


async def _attend(connection: socket.socket) -> None:
    reader, writer = await asyncio.open_connection(sock=connection)
    writer.write(pickle.dumps(None))
    with suppress(OSError, EOFError):
        call = await reader.readexactly(int.from_bytes(await reader.readexactly(LENGTH_BYTES)))
        answering = asyncio.create_task(_answer(call, writer))
        with suppress(OSError):
            await reader.read()
        answering.cancel()
        await asyncio.gather(answering, return_exceptions=True)
    writer.close()


async def _serve(listener: socket.socket, path: str) -> None:
    attending: set[asyncio.Task[None]] = set()

    def accept() -> None:
        with suppress(BlockingIOError, ConnectionAbortedError):
            while True:
                attending.add(task := asyncio.create_task(_attend(listener.accept()[0])))
                task.add_done_callback(attending.discard)

    async def until_all_have_left() -> None:
        accept()
        while attending:
            await asyncio.wait(attending)

    listener.setblocking(False)
    asyncio.get_running_loop().add_reader(listener, accept)
    await until_all_have_left()
    with suppress(FileNotFoundError):
        os.unlink(path)
    await until_all_have_left()  # Whoever came just before the path went.
    os._exit(0)  # An orderly exit with litellm loaded takes a second or more.


if __name__ == "__main__":
    try:
        api.load()
        asyncio.run(_serve(socket.socket(fileno=0), sys.argv[1]))
    except Exception as error:
        log.fault("running litellm", error)
