"""Objects between the service and the page's process, over a socket that only they hold."""

import copyreg
import pickle
from multiprocessing.connection import Connection
from typing import Any

from edge.light.model import LightModel


def _rebuild_model(content: bytes) -> LightModel:
    return LightModel(content, "the job's model", "relative")


# A model's session cannot be pickled, and jobs go from process to process.
copyreg.pickle(LightModel, lambda model: (_rebuild_model, (model.content,)))


def send(connection: Connection, message: object) -> None:
    """Pixels go straight to the socket: copying them would hold the interpreter's lock."""
    buffers: list[pickle.PickleBuffer] = []
    head = pickle.dumps(message, protocol=5, buffer_callback=buffers.append)
    connection.send((head, len(buffers)))
    for buffer in buffers:
        connection.send_bytes(buffer.raw())


def receive(connection: Connection) -> Any:
    head, count = connection.recv()
    return pickle.loads(head, buffers=[bytearray(connection.recv_bytes()) for _ in range(count)])
