"""A trained estimator of the light, as an ONNX file run by onnxruntime.

The graph maps rows of features to rows of three logarithms, R, G and B, whose common level means
nothing. A blind model gives the light itself; a relative one, the light over the golden's.
"""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnxruntime

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.light.grey_edge import FeatureGrid
from edge.settings import Settings, parse_settings
from edge.storage import read_file

METADATA_KEY = "inkwatch"
MODEL_FORMAT = 1
MAX_MODEL_BYTES = 100_000_000

Kind = Literal["blind", "relative"]
# How estimates become features: see `model_input`.
Inputs = Literal["ratios", "ratios and context", "chromaticities"]


class ModelCard(Settings):
    """What the box must know to use a graph. It is stored as JSON in the file's metadata."""

    format: int = MODEL_FORMAT
    kind: Kind
    grid: FeatureGrid
    inputs: Inputs = "ratios"
    provenance: dict[str, Any]


def without_level(logs: Array) -> Array:
    """Logarithms of RGB, along the last axis, with only their colour left."""
    colour: Array = logs - logs.mean(axis=-1, keepdims=True)
    return colour


def chromaticity(logs: Array) -> Array:
    """RGB that sums to 1, from its logarithms along the last axis."""
    light = np.exp(logs)
    shares: Array = light / light.sum(axis=-1, keepdims=True)
    return shares


def model_input(estimates: Array, golden: Array | float = 0.0, inputs: Inputs = "ratios") -> Array:
    """Rows of features from log estimates (... x n x 3), and the golden's for a relative model.

    Each estimate, less the golden's, gives its log ratios of red and blue to green, or its r and g.
    So no level is left. The context is the ratios of the two added up: what colours the print has.
    """
    change = estimates - golden
    if inputs == "ratios and context":
        change = np.concatenate([change, estimates + golden], axis=-2)
    if inputs == "chromaticities":
        pairs = chromaticity(change)[..., :2]
    else:
        pairs = change[..., ::2] - change[..., 1:2]
    return pairs.reshape(-1, 2 * change.shape[-2]).astype(np.float32)


class LightModel:
    def __init__(self, content: bytes, source: str, kind: Kind | None) -> None:
        """Refuses a model of another `kind`, if one is given."""
        self.content = content
        self._source = source
        self._session = _open_session(content, source)
        self.card = _read_card(self._session, source)
        if kind and self.card.kind != kind:
            flag = "with" if kind == "relative" else "without"
            raise InkwatchError(
                f"{source}: this is a {self.card.kind} model, and a {kind} one is needed here;"
                f" fit one {flag} --relative"
            )
        self._check_graph()

    @classmethod
    def open(cls, path: Path | None, kind: Kind) -> "LightModel":
        """The model in a file or, without one, the shipped model of that kind."""
        path = path or Path(str(files("models") / f"{kind}.onnx"))
        return cls(read_file(path, MAX_MODEL_BYTES), str(path), kind)

    @property
    def grid(self) -> FeatureGrid:
        return self.card.grid

    def predict(self, features: Array) -> Array:
        """Log colours of the light, summing to 0, for rows of `model_input`."""
        (logs,) = self._session.run(None, {self._session.get_inputs()[0].name: features})
        return without_level(logs.astype(np.float64))

    def log_lights(self, estimates: Array, golden: Array | float = 0.0) -> Array:
        """As `predict`, for the estimates of one picture or of many."""
        return self.predict(model_input(estimates, golden, self.card.inputs))

    def illuminant(self, estimates: Array) -> Array:
        """A blind model's answer for one picture: RGB that sums to 1."""
        return chromaticity(self.log_lights(estimates)[0])

    def gains(self, estimates: Array, golden_estimates: Array) -> Array:
        """A relative model's answer: this light over the golden's, with the estimates' level."""
        level = np.median((estimates - golden_estimates).mean(axis=1))
        gains: Array = np.exp(self.log_lights(estimates, golden_estimates)[0] + level)
        return gains

    def _check_graph(self) -> None:
        try:
            answer = self.log_lights(np.zeros((self.grid.count, 3)))
        except Exception as error:  # onnxruntime's errors share no base class.
            raise _damaged(self._source, "its graph does not take its features") from error
        if answer.shape != (1, 3) or not np.all(np.abs(answer) <= 10):
            raise _damaged(self._source, "its graph gives no possible light")


def _open_session(content: bytes, source: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The graph is tiny, and a thread pool would spin between parts.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(
            content, options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # onnxruntime's errors share no base class.
        raise _damaged(source, "onnxruntime cannot load it") from error


def _read_card(session: onnxruntime.InferenceSession, source: str) -> ModelCard:
    try:
        card = json.loads(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        version = card["format"]
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(source, "it has no inkwatch metadata") from error
    if version != MODEL_FORMAT:
        raise InkwatchError(f"{source}: model format {version} needs a newer inkwatch")
    return parse_settings(card, ModelCard, source)


def _damaged(source: str, cause: str) -> InkwatchError:
    return InkwatchError(f"{source}: damaged, or not an inkwatch model: {cause}")
