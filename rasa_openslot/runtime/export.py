"""Turning a PyTorch module into a `Graph`."""

import io
import warnings
from collections.abc import Mapping, Sequence

import onnx
import torch
from google.protobuf import json_format

from rasa_openslot.runtime.graph import Graph


def export_graph(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    dynamic: Mapping[str, Sequence[int]],
) -> Graph:
    """Trace `module` on `inputs`, given in the order of its `forward`.

    `dynamic` names the axes whose size varies. Weights keep their `state_dict` names.
    """
    buffer = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # The tracer's advice is for us, not for bot authors.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: list(axes) for name, axes in dynamic.items()},
            opset_version=17,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    graph = model.graph
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    true_inputs = [entry for entry in graph.input if entry.name not in weights]
    del graph.initializer[:]
    del graph.input[:]
    graph.input.extend(true_inputs)
    for node in graph.node:
        node.ClearField("doc_string")  # It can hold paths of the training machine.
    return Graph(json_format.MessageToDict(model), weights)
