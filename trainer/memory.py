"""What an online model carries in its metadata so that it can go on learning, all in float64."""

import base64
import io
from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np

from edge.arrays import Array
from edge.errors import InkwatchError
from trainer.learners.ensemble import Ensemble
from trainer.learners.hidden import HiddenLayer, Node
from trainer.learners.network import Front
from trainer.learners.scaling import Scaling
from trainer.learners.solvers import Sums

MEMORY_KEY = "inkwatch.memory"
_PARTS = ("centre", "matrix", "weights", "biases", "mirror", "gram", "moments")


@dataclass(frozen=True, eq=False)
class Memory:
    members: list[tuple[Front, Sums]]
    seen: Array  # The fingerprints of the frames learned from, so that none counts twice.

    @classmethod
    def of(cls, ensemble: Ensemble, seen: Array) -> "Memory":
        return cls([(member.network_.front, member.sums_) for member in ensemble.members_], seen)

    def dump(self) -> str:
        members = (
            (
                *(front.scaling.centre, front.scaling.matrix),
                *(front.layer.weights, front.layer.biases),
                np.empty(0) if front.mirror is None else front.mirror,
                *(sums.gram, sums.moments),
            )
            for front, sums in self.members
        )
        parts = dict(zip(_PARTS, map(np.stack, zip(*members, strict=True)), strict=True))
        archive = io.BytesIO()
        np.savez(archive, allow_pickle=False, seen=self.seen, **parts)
        return base64.b64encode(archive.getvalue()).decode("ascii")

    @classmethod
    def load(cls, text: str, node: Node, source: str) -> "Memory":
        try:
            with np.load(io.BytesIO(base64.b64decode(text))) as archive:
                seen, parts = archive["seen"], [archive[name] for name in _PARTS]
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise InkwatchError(f"{source}: damaged: its memory cannot be read") from error
        members = []
        for centre, matrix, W, b, mirror, gram, moments in zip(*parts, strict=True):
            front = Front(
                Scaling(centre, matrix), HiddenLayer(W, b, node), mirror if mirror.size else None
            )
            members.append((front, Sums(gram, moments)))
        return cls(members, seen)
