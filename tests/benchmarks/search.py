"""The course's coarse grid, whole process. Ours also solves the endgame, refits the winner and tests it."""

import tempfile
from pathlib import Path

from .timing import compare_search, load_course_rows, write_rows


def main():
    with tempfile.TemporaryDirectory() as directory:
        compare_search("course, 5,000 × 6", write_rows(Path(directory, "course"), *load_course_rows()), [])
