"""A trained network as an ONNX graph, stored as JSON and safetensors."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from google.protobuf import json_format

from rasa_openslot.storage import read_arrays, read_json, write_arrays, write_json


class Graph:
    """The operators of a network (`structure`) and its named `weights`."""

    def __init__(self, structure: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
        self._structure = structure
        self.weights = weights

    def run(self, **inputs: np.ndarray) -> list[np.ndarray]:
        """Compute all outputs. Inputs that the network does not read are ignored."""
        return self._session.run(None, {name: inputs[name] for name in self._input_names})

    def save(self, folder: Path, name: str) -> None:
        """Write `<name>.graph.json` and `<name>.safetensors`."""
        write_json(folder / f"{name}.graph.json", {"onnx": self._structure})
        write_arrays(folder / f"{name}.safetensors", self.weights)

    @classmethod
    def load(cls, folder: Path, name: str) -> "Graph":
        """Read what `save` wrote."""
        structure = read_json(folder / f"{name}.graph.json")["onnx"]
        return cls(structure, read_arrays(folder / f"{name}.safetensors"))

    @cached_property
    def _input_names(self) -> list[str]:
        return [entry.name for entry in self._session.get_inputs()]

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        model = json_format.ParseDict(self._structure, onnx.ModelProto())
        for name, array in self.weights.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        options = onnxruntime.SessionOptions()
        # One message is too little work to share out, and spinning threads would slow Rasa.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # Without VNNI, signed 8-bit products overflow; this makes such processors use unsigned.
        options.add_session_config_entry("session.x64quantprecision", "1")
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
