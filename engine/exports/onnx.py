"""Export of a model, with its kernel and probabilities, as an ONNX graph of plain float64 operators.

ONNX's own SVMClassifier is not used: it computes in float32, which changes labels.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from ..common import Array, FloatArray, Matrix, is_sparse, to_dense, write_file
from ..svm import (
    COUPLING_TOLERANCE,
    MAX_COUPLING_ITERATIONS,
    MIN_PROBABILITY,
    Kernel,
    MulticlassStrategy,
    OneVsOne,
    PlattCalibrator,
    PrecomputedKernel,
)
from ..training import Model, Run
from .readme import build_export_calibrator, describe_exported_model, get_integer_labels

#: A graph input or output: its name, its element type, and its shape (None leaves it undeclared).
TensorSpec = tuple[str, int, Sequence[str | int] | None]

#: Sparse support vectors are exported as a dense matrix if it has at most this many values.
MAX_DENSE_VALUES = 4_000_000
#: `Exp` overflows float64 slightly above this.
_MAX_EXPONENT = 700.0
# Old enough for any runtime in use.
_IR_VERSION = 8
_OPSET = 13
#: The label of a row that has no prediction. Those of `get_integer_labels` have at most nine digits.
INVALID_LABEL = int(np.iinfo(np.int64).min)
_DOC_STRING_HEADER = f"""# A model exported by Endgame SVM

The input `features` is a float64 matrix of unscaled features, one row per sample. If there is a section on missing
values below, the graph imputes each feature that is NaN. A row with any other NaN, or with an
infinity, has no prediction: its label is {INVALID_LABEL} and its other outputs are NaN. The outputs are:

"""
_OUTPUT_DESCRIPTIONS = {
    "prediction": "float64, a number for each sample",
    "label": "int64",
    "decisions": "float64, a column for each binary classifier",
    "probabilities": "float64, a column for each label, in the order below",
}


class GraphBuilder:
    """Accumulates the nodes and constants of an ONNX graph. Tensors are referred to by name."""

    def __init__(self, name_counter: Iterator[int] | None = None) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._name_counter = name_counter or count()

    def create_subgraph(self) -> GraphBuilder:
        """Return a builder for a Loop or Scan body, which can refer to this graph's tensors."""
        return GraphBuilder(self._name_counter)

    def make_unique_name(self, prefix: str) -> str:
        """Return a tensor name that is unique across the graph and its subgraphs."""
        return f"{prefix}{next(self._name_counter)}"

    def add_node(self, operator: str, *inputs: str | Array | float, name: str = "", **attributes: Any) -> str:
        """Append a node, and return its output's name. Each input is a tensor name or a constant value."""
        names = [value if isinstance(value, str) else self.add_constant(value) for value in inputs]
        name = name or self.make_unique_name(operator)
        self._nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def add_reduce_sum(self, values: str, axis: int, keepdims: bool = False) -> str:
        """Append the sum of `values` along `axis`, and return its name."""
        return self.add_node("ReduceSum", values, np.array([axis]), keepdims=int(keepdims))

    def add_constant(self, value: Array | float) -> str:
        """Append an initializer, with integers widened to int64, and return its name."""
        array = np.asarray(value)
        if array.dtype.kind == "i":
            array = array.astype(np.int64)
        self._constants.append(numpy_helper.from_array(array, self.make_unique_name("constant")))
        return self._constants[-1].name

    def build_graph(self, name: str, inputs: Sequence[TensorSpec], outputs: Sequence[TensorSpec]) -> GraphProto:
        """Return the graph of all nodes and constants added so far."""
        input_infos = [helper.make_tensor_value_info(*spec) for spec in inputs]
        output_infos = [helper.make_tensor_value_info(*spec) for spec in outputs]
        return helper.make_graph(self._nodes, name, input_infos, output_infos, self._constants)


def add_kernel_values(graph: GraphBuilder, rows: str, kernel: Kernel, vectors: Matrix) -> str:
    """Add the kernel matrix of the scaled `rows` and `vectors`, of shape (n_rows, n_vectors)."""
    if isinstance(kernel, PrecomputedKernel):
        return graph.add_node("Gather", rows, vectors[:, 0].astype(np.int64), axis=1)
    add_term = _add_sparse_term if is_sparse(vectors) else _add_dense_term
    component_values = []
    for component in kernel.components:
        values = add_term(graph, rows, component, vectors)
        for operator, operand in component.operations:
            operands = () if operand is None else (float(operand),)
            values = graph.add_node(operator, values, *operands)
        component_values.append(values)
    return reduce(lambda left, right: graph.add_node(kernel.composite_operator, left, right), component_values)


def densify_if_small(vectors: Matrix) -> Matrix:
    """Return `vectors` as a dense array if it has at most MAX_DENSE_VALUES values, and otherwise unchanged."""
    return to_dense(vectors) if vectors.shape[0] * vectors.shape[1] <= MAX_DENSE_VALUES else vectors


def _add_dense_term(graph: GraphBuilder, rows: str, kernel: Kernel, vectors: FloatArray) -> str:
    """Add `kernel.input_scale` times x·y or, for a distance-based kernel, times ‖x−y‖²."""
    # Constants are folded into the matrices: onnxruntime fuses a scalar next to a MatMul at float32 precision.
    if not kernel.is_distance_based:
        return graph.add_node("MatMul", rows, kernel.input_scale * vectors.T)
    # Expanding ‖x−y‖² into products loses precision on large-range features, so those are subtracted directly.
    is_large = kernel.find_large_range_features(vectors)
    large_columns = {
        index: graph.add_node("Gather", rows, np.array([index]), axis=1) for index in np.flatnonzero(is_large).tolist()
    }
    shifted_rows = graph.add_node("Mul", graph.add_node("Sub", rows, vectors[0]), (~is_large).astype(np.float64))
    shifted_vectors = (vectors - vectors[0]) * ~is_large
    squared_norms = graph.add_node("Add", _add_squared_norms(graph, shifted_rows), (shifted_vectors**2).sum(axis=1))
    cross_terms = graph.add_node("MatMul", shifted_rows, -2 * shifted_vectors.T)
    squared_distances = graph.add_node("Add", cross_terms, squared_norms)
    for index, column in large_columns.items():
        difference = graph.add_node("Sub", column, vectors[:, index])
        squared_distances = graph.add_node("Add", squared_distances, graph.add_node("Mul", difference, difference))
    return graph.add_node("Mul", squared_distances, kernel.input_scale)


def _add_squared_norms(graph: GraphBuilder, rows: str) -> str:
    return graph.add_reduce_sum(graph.add_node("Mul", rows, rows), axis=1, keepdims=True)


def _add_sparse_term(graph: GraphBuilder, rows: str, kernel: Kernel, vectors: Matrix) -> str:
    """Add the term for CSR `vectors`. Columns with large values take the dense path, which avoids cancellation."""
    is_large = to_dense(abs(vectors).max(axis=0)).ravel() > kernel.max_feature_range
    if not kernel.is_distance_based or not is_large.any():
        return _add_sparse_products(graph, rows, kernel, vectors)
    large_columns = np.flatnonzero(is_large)
    large_rows = graph.add_node("Gather", rows, large_columns, axis=1)
    large_term = _add_dense_term(graph, large_rows, kernel, to_dense(vectors[:, large_columns]))
    mask = (~is_large).astype(np.float64)
    other_term = _add_sparse_products(graph, graph.add_node("Mul", rows, mask), kernel, (vectors * mask).tocsr())
    return graph.add_node("Add", large_term, other_term)


def _add_sparse_products(graph: GraphBuilder, rows: str, kernel: Kernel, vectors: Matrix) -> str:
    """Add the same term as `_add_dense_term` for CSR `vectors`.

    ONNX has no sparse matrix product. For each row, this takes the cumulative sum of its products with all stored
    values. A vector's dot product is then the difference of that sum between the vector's two `indptr` entries.
    """
    body = graph.create_subgraph()
    row = graph.make_unique_name("row")
    row_values = body.add_node("Gather", row, np.pad(vectors.indices, (1, 0)))
    products = body.add_node("Mul", row_values, np.pad(vectors.data, (1, 0)))
    cumulative_sums = body.add_node("CumSum", products, np.array(0))
    end_sums = body.add_node("Gather", cumulative_sums, vectors.indptr[1:])
    start_sums = body.add_node("Gather", cumulative_sums, vectors.indptr[:-1])
    dot_products = body.add_node("Sub", end_sums, start_sums)
    scan_body = body.build_graph(
        "products", inputs=[(row, TensorProto.DOUBLE, None)], outputs=[(dot_products, TensorProto.DOUBLE, None)]
    )
    values = graph.add_node("Scan", rows, body=scan_body, num_scan_inputs=1)
    if kernel.is_distance_based:
        squared_norms = graph.add_node("Add", _add_squared_norms(graph, rows), (vectors**2).sum(axis=1))
        values = graph.add_node("Add", graph.add_node("Mul", values, -2.0), squared_norms)
    return graph.add_node("Mul", values, kernel.input_scale)


def add_probabilities(
    graph: GraphBuilder, decisions: str, calibrator: PlattCalibrator, strategy: MulticlassStrategy
) -> str:
    """Add the Platt-calibrated class probabilities of `decisions`, of shape (n_rows, n_classes)."""
    exponents = graph.add_node("Add", graph.add_node("Mul", decisions, calibrator.slopes), calibrator.offsets)
    exponentials = graph.add_node("Exp", graph.add_node("Min", exponents, _MAX_EXPONENT))
    sigmoids = graph.add_node("Div", 1.0, graph.add_node("Add", exponentials, 1.0))
    clipped = graph.add_node("Min", graph.add_node("Max", sigmoids, MIN_PROBABILITY), 1 - MIN_PROBABILITY)
    if not strategy.is_pairwise:
        return graph.add_node("Div", clipped, graph.add_reduce_sum(clipped, axis=1, keepdims=True))
    pair_probabilities = graph.add_node("Concat", clipped, graph.add_node("Sub", 1.0, clipped), axis=1)
    if strategy.class_count == 2:
        return pair_probabilities
    return _add_pairwise_coupling(graph, pair_probabilities, strategy.class_count)


def _add_pairwise_coupling(graph: GraphBuilder, pair_probabilities: str, class_count: int) -> str:
    """Add the class probabilities p that minimize pᵀQp, as LIBSVM's `multiclass_probability` does.

    `pair_probabilities` has shape (n_rows, 2 * n_pairs): the probability of each pair's first class, followed by
    that of each pair's second class.
    """
    first_classes, second_classes = np.triu_indices(class_count, 1)
    pair_count = len(first_classes)
    columns = np.zeros((class_count, class_count), dtype=np.int64)
    columns[first_classes, second_classes] = np.arange(pair_count)
    columns[second_classes, first_classes] = pair_count + np.arange(pair_count)
    identity = np.eye(class_count)
    # r[i, j] is the probability of class i against class j.
    r = graph.add_node("Mul", graph.add_node("Gather", pair_probabilities, columns, axis=1), 1 - identity)
    r_transposed = graph.add_node("Mul", graph.add_node("Gather", pair_probabilities, columns.T, axis=1), 1 - identity)
    q_diagonal = graph.add_reduce_sum(graph.add_node("Mul", r_transposed, r_transposed), axis=2, keepdims=True)
    q = graph.add_node("Sub", graph.add_node("Mul", q_diagonal, identity), graph.add_node("Mul", r, r_transposed))
    uniform = graph.add_node("Add", graph.add_node("Mul", q_diagonal, 0.0), 1 / class_count)
    body = _build_coupling_iteration(graph.create_subgraph(), q, q_diagonal, class_count)
    max_iterations = max(MAX_COUPLING_ITERATIONS, class_count)
    probabilities = graph.add_node("Loop", np.array(max_iterations), np.array(True), uniform, body=body)
    return graph.add_reduce_sum(probabilities, axis=2)  # Removes the last axis, of length 1.


def _build_coupling_iteration(body: GraphBuilder, q: str, q_diagonal: str, class_count: int) -> GraphProto:
    """Return the Loop body that updates each class's probability once, in the rows that have not converged."""
    probabilities = body.make_unique_name("probabilities")
    inputs: list[TensorSpec] = [
        (body.make_unique_name("iteration"), TensorProto.INT64, []),
        (body.make_unique_name("condition"), TensorProto.BOOL, []),
        (probabilities, TensorProto.DOUBLE, None),
    ]

    def add_residuals(p: str) -> str:
        """Add pᵀQp − Qp, which is 0 at the optimum."""
        qp = body.add_node("MatMul", q, p)
        pqp = body.add_reduce_sum(body.add_node("Mul", qp, p), axis=1, keepdims=True)
        return body.add_node("Sub", pqp, qp)

    max_residual = body.add_node("ReduceMax", body.add_node("Abs", add_residuals(probabilities)), axes=[1])
    is_active = body.add_node("GreaterOrEqual", max_residual, COUPLING_TOLERANCE / class_count)
    active_mask = body.add_node("Cast", is_active, to=TensorProto.DOUBLE)
    identity = np.eye(class_count)
    for class_index in range(class_count):
        steps = body.add_node("Div", add_residuals(probabilities), q_diagonal)
        update_mask = body.add_node("Mul", active_mask, identity[:, [class_index]])
        probabilities = body.add_node("Add", probabilities, body.add_node("Mul", steps, update_mask))
        probabilities = body.add_node("Div", probabilities, body.add_reduce_sum(probabilities, axis=1, keepdims=True))
    should_continue = body.add_node("Greater", body.add_node("ReduceSum", active_mask, keepdims=0), 0.0)
    outputs: list[TensorSpec] = [(should_continue, TensorProto.BOOL, []), (probabilities, TensorProto.DOUBLE, None)]
    return body.build_graph("coupling_iteration", inputs, outputs)


def write_export(run: Run, path: Path, with_probabilities: bool = False) -> None:
    """Write the run's model as an ONNX file whose `doc_string` describes its input and outputs. Raises WriteError."""
    model = run.model
    strategy = model.task.strategy
    graph = GraphBuilder()
    decisions = _add_decision_function(graph, model)
    nan_mask = _add_nan_mask(graph, decisions)
    outputs: list[TensorSpec] = []
    if model.classes:
        outputs.append((_add_labels(graph, decisions, nan_mask, model), TensorProto.INT64, ["rows"]))
        outputs.append((decisions, TensorProto.DOUBLE, ["rows", len(strategy.class_pairs)]))
    else:
        prediction = graph.add_node("Squeeze", decisions, np.array([1]), name="prediction")
        outputs.append((prediction, TensorProto.DOUBLE, ["rows"]))
    if with_probabilities:
        probabilities = add_probabilities(graph, decisions, build_export_calibrator(model), strategy)
        probabilities = graph.add_node("Add", probabilities, nan_mask, name="probabilities")
        outputs.append((probabilities, TensorProto.DOUBLE, ["rows", strategy.class_count]))
    output_list = "".join(f"- `{name}`: {_OUTPUT_DESCRIPTIONS[name]}\n" for name, _, _ in outputs)
    model_proto = helper.make_model(
        graph.build_graph("svm", [("features", TensorProto.DOUBLE, ["rows", model.feature_count])], outputs),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="endgame-svm",
        doc_string=f"{_DOC_STRING_HEADER}{output_list}\n{describe_exported_model(model)}",
    )
    write_file(path, model_proto.SerializeToString())


def _add_labels(graph: GraphBuilder, decisions: str, nan_mask: str, model: Model) -> str:
    """Add the `label` output: each row's predicted integer label, or INVALID_LABEL where `nan_mask` is NaN."""
    strategy = model.task.strategy
    class_indices = graph.add_node("ArgMax", _add_class_scores(graph, decisions, strategy), axis=1, keepdims=0)
    integer_labels = np.array(get_integer_labels(model))[:: strategy.decision_sign]
    is_valid = graph.add_node("Equal", graph.add_node("Squeeze", nan_mask, np.array([1])), 0.0)
    labels = graph.add_node("Gather", integer_labels, class_indices)
    return graph.add_node("Where", is_valid, labels, INVALID_LABEL, name="label")


def _add_decision_function(graph: GraphBuilder, model: Model) -> str:
    """Add imputation, scaling and the `decisions` tensor, of shape (n_rows, n_classifiers)."""
    solution = model.predictor.solution
    rows = "features"
    if fill_values := model.encoder.get_fill_values():
        is_present = graph.add_node("Equal", rows, rows)  # False only for NaN.
        rows = graph.add_node("Where", is_present, rows, np.array(fill_values))
    scaled_rows = graph.add_node("Div", graph.add_node("Sub", rows, model.scaler.center), model.scaler.divisor)
    decisions = graph.add_node("Sub", _add_kernel_sums(graph, scaled_rows, model), solution.rho + model.rho_offset)
    # A kernel can saturate on an infinity, and a sparse product skips features, so invalid inputs need the mask.
    return graph.add_node("Add", decisions, _add_nan_mask(graph, rows), name="decisions")


def _add_nan_mask(graph: GraphBuilder, matrix: str) -> str:
    """Add a column that is 0 for each finite row of `matrix`, and NaN for the others."""
    return graph.add_reduce_sum(graph.add_node("Sub", matrix, matrix), axis=1, keepdims=True)


def _add_kernel_sums(graph: GraphBuilder, rows: str, model: Model) -> str:
    """Add Σ coef·K for each binary classifier."""
    predictor = model.predictor
    solution = predictor.solution
    if predictor.kernel.is_linear and is_sparse(predictor.support_vectors):
        return graph.add_node("MatMul", rows, to_dense(predictor.primal_coef))
    vectors = densify_if_small(predictor.support_vectors)
    block_sums = []
    for block, _ in solution.support_blocks:
        kernel_values = add_kernel_values(graph, rows, predictor.kernel, vectors[block])
        block_sums.append(graph.add_node("MatMul", kernel_values, solution.dual_coef[block]))
    if len(block_sums) == 1:
        return block_sums[0]
    # Each binary classifier sums two columns, one from each of its classes.
    columns = np.argsort(solution.strategy.subproblems_by_class.ravel(), kind="stable").reshape(-1, 2)
    all_sums = graph.add_node("Concat", *block_sums, axis=1)
    return graph.add_reduce_sum(graph.add_node("Gather", all_sums, columns, axis=1), axis=2)


def _add_class_scores(graph: GraphBuilder, decisions: str, strategy: MulticlassStrategy) -> str:
    """Add the scores whose argmax is the prediction: votes for one-vs-one, and otherwise the decision values."""
    if not isinstance(strategy, OneVsOne):
        return decisions
    is_positive = graph.add_node("Greater", decisions, 0.0)
    is_positive_by_class = graph.add_node("Gather", is_positive, strategy.subproblems_by_class, axis=1)
    votes = graph.add_node("Xor", is_positive_by_class, strategy.pair_signs < 0)
    return graph.add_reduce_sum(graph.add_node("Cast", votes, to=TensorProto.FLOAT), axis=2)
