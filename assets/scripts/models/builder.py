"""Builds an ONNX graph whose weights stay in their maker's safetensors file."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

OPSET = 20
IR_VERSION = 9
STORED_TYPES = {"F32": TensorProto.FLOAT, "BF16": TensorProto.BFLOAT16}

# A size, or the name of one that varies.
Shape = list[int | str]


class Graph:
    """Each method adds nodes and returns the name of the result. Tokens are rows, and there is no batch."""

    def __init__(self, weights: Path) -> None:
        with weights.open("rb") as file:
            (header_bytes,) = struct.unpack("<Q", file.read(8))
            self.header: dict[str, Any] = json.loads(file.read(header_bytes))
        self.data_start: int = 8 + header_bytes
        self.file_name = weights.name
        self.nodes: list[Any] = []
        self.tensors: list[Any] = []
        self.inputs: list[Any] = []
        self.outputs: list[Any] = []
        self.constants: dict[str, str] = {}

    def input(self, name: str, shape: Shape, kind: int = TensorProto.FLOAT) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, shape: Shape) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        )

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, value: Any, kind: Any) -> str:
        key = f"{value!r}{kind}"
        if key not in self.constants:
            self.constants[key] = f"c{len(self.constants)}"
            self.tensors.append(
                numpy_helper.from_array(
                    np.array(value, dtype=kind), self.constants[key]
                )
            )
        return self.constants[key]

    def ints(self, value: Any) -> str:
        return self.constant(value, np.int64)

    def floats(self, value: Any) -> str:
        return self.constant(value, np.float32)

    def stored(self, key: str) -> str:
        """A weight, in the type in which it is stored."""
        entry = self.header[key]
        start, end = entry["data_offsets"]
        name = f"w{len(self.tensors)}"
        tensor = TensorProto(
            name=name, data_type=STORED_TYPES[entry["dtype"]], dims=entry["shape"]
        )
        tensor.data_location = TensorProto.EXTERNAL
        place = {
            "location": self.file_name,
            "offset": self.data_start + start,
            "length": end - start,
        }
        for field, value in place.items():
            tensor.external_data.add(key=field, value=str(value))
        self.tensors.append(tensor)
        return name

    def to_float(self, value: str) -> str:
        return self.op("Cast", value, to=TensorProto.FLOAT)

    def weight(self, key: str) -> str:
        return (
            self.stored(key)
            if self.header[key]["dtype"] == "F32"
            else self.to_float(self.stored(key))
        )

    def parameters(self, layer: str) -> list[str]:
        return [
            self.weight(key)
            for key in (f"{layer}.weight", f"{layer}.bias")
            if key in self.header
        ]

    def linear(self, rows: str, layer: str) -> str:
        return self.op("Gemm", rows, *self.parameters(layer), transB=1)

    def layer_norm(self, rows: str, layer: str) -> str:
        return self.op(
            "LayerNormalization", rows, *self.parameters(layer), epsilon=1e-6
        )

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.ints(list(shape)))

    def transpose(self, value: str, *order: int) -> str:
        return self.op("Transpose", value, perm=order)

    def slice(self, value: str, axis: int, start: int, end: int = 2**31) -> str:
        return self.op(
            "Slice", value, self.ints([start]), self.ints([end]), self.ints([axis])
        )

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self.nodes, path.stem, self.inputs, self.outputs, self.tensors
        )
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
        )
        path.write_bytes(model.SerializeToString())
