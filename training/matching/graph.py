"""The ONNX graph of one BERT layer. It holds no weights: a model supplies them at load."""

from pathlib import Path

from onnx import TensorProto, helper

from rumourwatch.inference.factchecks import encoder, entailment
from rumourwatch.inference.factchecks.bert import graph_file

_HEADS, _EPSILON = 12, 1e-12
_FUSED = "com.microsoft"


def layer_graph(width: int) -> bytes:
    """Build the graph, from `hidden` to `next`, both [1, tokens, width]."""
    nodes, weights = [], []

    def weight(name: str, *shape: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, data_type=kind, dims=shape)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="supplied-at-load")
        weights.append(tensor)
        return name

    def linear(name: str, source: str, rows: int, columns: int) -> str:
        matrix = weight(f"{name}.weight", rows, columns, kind=TensorProto.INT8)
        scale, bias = weight(f"{name}.scale", columns), weight(f"{name}.bias", columns)
        inputs = [source, matrix, scale, "", bias]
        nodes.append(helper.make_node("DynamicQuantizeMatMul", inputs, [name], domain=_FUSED))
        return name

    def add_and_normalise(name: str, source: str, skipped: str, output: str) -> str:
        inputs = [source, skipped, weight(f"{name}.weight", width), weight(f"{name}.bias", width)]
        kind = "SkipLayerNormalization"
        nodes.append(helper.make_node(kind, inputs, [output], domain=_FUSED, epsilon=_EPSILON))
        return output

    parts = [
        linear(f"attention.self.{part}", "hidden", width, width)
        for part in ("query", "key", "value")
    ]
    nodes.append(
        helper.make_node("MultiHeadAttention", parts, ["context"], domain=_FUSED, num_heads=_HEADS)
    )
    mixed = linear("attention.output.dense", "context", width, width)
    attended = add_and_normalise("attention.output.LayerNorm", mixed, "hidden", "attended")
    inner = linear("intermediate.dense", attended, width, 4 * width)
    nodes.append(helper.make_node("Gelu", [inner], ["activated"], domain=_FUSED))
    outer = linear("output.dense", "activated", 4 * width, width)
    add_and_normalise("output.LayerNorm", outer, attended, "next")
    hidden, following = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", width])
        for name in ("hidden", "next")
    )
    graph = helper.make_graph(nodes, "bert_layer", [hidden], [following], weights)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return bytes(
        helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()
    )


if __name__ == "__main__":
    for each in encoder.WIDTH, entailment.WIDTH:
        Path(str(graph_file(each))).write_bytes(layer_graph(each))
