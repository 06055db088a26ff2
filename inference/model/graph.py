"""An ONNX graph, ready to run."""

import onnxruntime

from rumourwatch.inference.arrays import Floats


def session_options() -> onnxruntime.SessionOptions:
    """Give the options of every graph: one thread, since workers scale by process."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Inputs vary in size, and a memory plan would be kept for each.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return options


class Graph:
    """A graph with one output."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        options = session_options()
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        self.widths: list[int] = [value.shape[-1] for value in self._session.get_inputs()]
        """The last dimension of each input."""
        self.output_width: int = self._session.get_outputs()[0].shape[-1]

    def __call__(self, *inputs: Floats) -> Floats:
        feed = dict(zip(self._inputs, inputs, strict=True))
        output: Floats = self._session.run(self._outputs, feed)[0]
        return output
