"""Features defined as formulas, and the display names of their terms.

The formula text that an export publishes is also the code that is evaluated.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...common import FloatArray, IntArray, tr, translatable

#: The display name of each term, as source text for `tr`. Distances are in king moves.
TERM_TITLES = {
    "wk_file": translatable("white king's file"),
    "wk_rank": translatable("white king's rank"),
    "wr_file": translatable("rook's file"),
    "wr_rank": translatable("rook's rank"),
    "wp_file": translatable("pawn's file"),
    "wp_rank": translatable("pawn's rank"),
    "bk_file": translatable("black king's file"),
    "bk_rank": translatable("black king's rank"),
    "white_to_move": translatable("White is to move"),
    # King and rook against king
    "kings_distance": translatable("distance between the kings"),
    "wk_rook_distance": translatable("white king's distance to the rook"),
    "bk_rook_distance": translatable("black king's distance to the rook"),
    "kings_offset": translatable("kings' distance to a shared file or rank"),
    "wk_rook_offset": translatable("white king's distance to the rook's lines"),
    "bk_rook_offset": translatable("black king's distance to the rook's lines"),
    "wk_edge": translatable("white king's distance to an edge"),
    "wk_corner": translatable("white king's distance to a corner"),
    "wr_edge": translatable("rook's distance to an edge"),
    "wr_corner": translatable("rook's distance to a corner"),
    "bk_edge": translatable("black king's distance to an edge"),
    "bk_corner": translatable("black king's distance to a corner"),
    "wk_diagonal": translatable("white king is on the long diagonal"),
    "bk_reach": translatable("black king's distance from a1"),
    "knight_apart": translatable("kings are a knight's move apart"),
    "inward_file": translatable("black king's file after centralising"),
    "inward_rank": translatable("black king's rank after centralising"),
    "inward_file_edge": translatable("distance to an edge file after centralising"),
    "inward_edge": translatable("distance to an edge after centralising"),
    "inward_rook_files": translatable("file distance to the rook after centralising"),
    "inward_rook_ranks": translatable("rank distance to the rook after centralising"),
    "wr_file_edge": translatable("rook's distance to the a- or h-file"),
    "wr_rank_edge": translatable("rook's distance to a back rank"),
    "rook_along_edge": translatable("rook's offset along the black king's edge"),
    "rook_forward": translatable("rook's coordinate along the kings' axis"),
    "rook_above": translatable("rook's ranks above the white king"),
    "wk_rook_files": translatable("white king's file distance to the rook"),
    "bk_rook_ranks": translatable("black king's rank distance to the rook"),
    "box_short": translatable("short side of the black king's box"),
    "box_long": translatable("long side of the black king's box"),
    "box_width": translatable("box's width"),
    "box_height": translatable("box's height"),
    "closed_width": translatable("box's width, unless the king blocks the rook"),
    "closed_height": translatable("box's height, unless the king blocks the rook"),
    "low_box_height": translatable("height of a box below the rook"),
    "safe_box_long": translatable("box's long side, if the rook is safe"),
    "wk_outside": translatable("white king's distance outside the box"),
    "file_screened": translatable("white king blocks the rook's file"),
    "rank_screened": translatable("white king blocks the rook's rank"),
    "rook_under": translatable("rook is below its king on the same file"),
    "rook_left": translatable("rook is left of its king on the same rank"),
    "rook_lag": translatable("black king's lead in the race to the rook"),
    "inward_lag": translatable("black king's lead after centralising"),
    "rook_stranded": translatable("rook is stranded near the black king"),
    "loose_edge": translatable("loose rook's distance to an edge"),
    "exposed_edge": translatable("exposed rook's distance to an edge"),
    # King and pawn against king
    "rook_pawn": translatable("rook pawn"),
    "wk_aside": translatable("white king's file distance to the pawn"),
    "bk_aside": translatable("black king's file distance to the pawn"),
    "same_side": translatable("kings are on the same side of the pawn"),
    "bk_y": translatable("black king's ranks ahead of the pawn"),
    "bk_to_pawn": translatable("black king's distance to the pawn"),
    "wk_in_front": translatable("white king is in front of the pawn"),
    "bk_in_front": translatable("black king is in front of the pawn"),
    "outside_square": translatable("black king's distance to the pawn's square"),
    "behind_pawn": translatable("black king's ranks behind the pawn"),
    "pawn_hangs": translatable("pawn is en prise"),
    "pawn_runs": translatable("king is outside the square of the pawn"),
    "pawn_lead": translatable("White's lead in the race to the pawn"),
    "guard_lead": translatable("White's lead to the pawn, with a double step"),
    "pawn_caught": translatable("pawn is caught"),
    "escort_lead": translatable("White's lead to escort the pawn"),
    "key_lead": translatable("White's best lead to a key square"),
    "worst_key_lead": translatable("White's worst lead to a key square"),
    "bk_above_keys": translatable("black king's ranks beyond the key squares"),
    "sixth_lead": translatable("White's lead to the sixth rank"),
    "rook_pawn_lead": translatable("White's lead to a rook pawn's key squares"),
    "opposition_lead": translatable("White's lead to the opposition"),
    "file_gap": translatable("file distance between the kings"),
    "opposition_below": translatable("White has the opposition from below"),
    "opposition_above": translatable("White has the opposition from above"),
    "distant_opposition": translatable("White has the distant opposition"),
    "file_lead": translatable("White's lead to the pawn's file"),
    "rank_lead": translatable("White's lead to the key squares' rank"),
    "shoulder": translatable("white king shoulders off the black king"),
}


#: The integer value of each term by name, with one entry per row.
TermValues = dict[str, IntArray]
_CompiledFormula = Callable[[TermValues], IntArray]

FORMULA_NOTATION = translatable(
    "Formulas are written as in Python: a comparison is 1 if it holds, else 0, and % is the remainder."
)

_OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Mod: np.remainder,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
}
_REDUCTIONS: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Term:
    """An integer property of a position. Its formula may refer to earlier terms."""

    name: str
    formula: str
    description: str


@dataclass(frozen=True)
class Feature:
    """`weight` times a term or, given a `threshold`, times the indicator that the term exceeds or equals it."""

    term: str
    threshold: int | None = None
    weight: float = 1
    is_equality: bool = False

    @property
    def formula(self) -> str:
        """The Python expression for this feature, which is also its name in exports."""
        if self.threshold is None:
            return self.term if self.weight == 1 else f"{self.weight} * {self.term}"
        comparison = f"{self.term} {self.comparison_operator} {self.threshold}"
        return comparison if self.weight == 1 else f"{self.weight} * ({comparison})"

    @property
    def comparison_operator(self) -> str:
        """The operator that compares the term with `threshold`."""
        return "==" if self.is_equality else ">"

    @property
    def term_title(self) -> str:
        """The term's display name in the user's language."""
        return tr(TERM_TITLES[self.term])

    @property
    def translated_name(self) -> str:
        """The display name: the formula in English, and in other languages the term's translated title."""
        if self.term_title == TERM_TITLES[self.term]:
            return self.formula
        if self.threshold is None:
            return self.term_title
        return f"{self.term_title} {self.comparison_operator} {self.threshold}"


def make_thermometer_features(term: str, low: int, high: int, weight: float = 1) -> list[Feature]:
    """Return the thermometer encoding of `term`, clipped to `low`..`high`: one bit differs per unit of distance."""
    return [Feature(term, threshold, weight) for threshold in range(low, high)]


def make_one_hot_features(term: str, low: int, high: int, weight: float = 1) -> list[Feature]:
    """Return the one-hot encoding of `term` from `low` to `high` inclusive: all values are equidistant."""
    return [Feature(term, threshold, weight, is_equality=True) for threshold in range(low, high + 1)]


class FormulaEncoder:
    """Computes features, evaluating only the terms that they depend on."""

    def __init__(self, terms: Sequence[Term], features: Sequence[Feature]) -> None:
        self.features = tuple(features)
        self._term_names = list(dict.fromkeys(feature.term for feature in features))
        self._term_indices = np.array([self._term_names.index(feature.term) for feature in features])
        self._binary_mask = np.array([feature.threshold is not None for feature in features])
        self._equality_mask = np.array([feature.is_equality for feature in features])
        self._thresholds = np.array([feature.threshold or 0 for feature in features], dtype=np.int16)
        self._weights = np.array([feature.weight for feature in features], dtype=np.float64)

        trees = {term.name: ast.parse(term.formula, mode="eval").body for term in terms}
        required_names = set(self._term_names)
        for name, tree in reversed(trees.items()):
            if name in required_names:
                required_names.update(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
        self.terms = tuple(term for term in terms if term.name in required_names)
        self._compiled_formulas = {term.name: _compile_formula(trees[term.name]) for term in self.terms}

    def compute_features(self, inputs: Mapping[str, IntArray]) -> FloatArray:
        """Return the features, of shape (rows, features), from `inputs`, which has one array per input variable."""
        result = np.empty((len(next(iter(inputs.values()))), len(self.features)))
        for start in range(0, len(result), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            values: TermValues = {name: column[block].astype(np.int16) for name, column in inputs.items()}
            for name, compute in self._compiled_formulas.items():
                values[name] = compute(values)
            columns = np.array([values[name] for name in self._term_names]).T[:, self._term_indices]
            indicators = np.where(self._equality_mask, columns == self._thresholds, columns > self._thresholds)
            unweighted = np.where(self._binary_mask, indicators, columns)
            np.multiply(unweighted, self._weights, out=result[block])
        return result


def _compile_formula(node: ast.expr) -> _CompiledFormula:
    match node:
        case ast.Name(name):
            return lambda values: values[name]
        case ast.Constant(int(number)):
            constant = np.array(number, dtype=np.int16)
            return lambda values: constant
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            ufunc = _OPERATORS[type(operator)]
            compute_left = _compile_formula(left)
            compute_right = _compile_formula(right)
            # numpy would add two comparisons as a logical "or".
            return lambda values: ufunc(compute_left(values), compute_right(values)).astype(np.int16, copy=False)
        case ast.Call(ast.Name("abs"), [argument]):
            compute_argument = _compile_formula(argument)
            return lambda values: np.abs(compute_argument(values))
        case ast.Call(ast.Name(name), arguments):
            reduction = _REDUCTIONS[name]
            operands = [_compile_formula(argument) for argument in arguments]
            return lambda values: reduce(reduction, [operand(values) for operand in operands])
    raise ValueError(f"Unsupported expression in a feature formula: {ast.unparse(node)}")
