"""A short, seeded run of every fuzz target. Each also serves a coverage-guided fuzzer, such as atheris."""

import random

import fuzz_readers
import fuzz_storage
import pytest

from endgame_svm.engine.common import UserError

TARGETS = fuzz_readers.TARGETS | fuzz_storage.TARGETS
WORDS = [*b'nan inf 1e308 1e-320 99999999999999999999 ? " , ; : # { ( - 0 \xc2\xb2 \xff \0'.split(), b"\n", b" ", b""]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing")


def mutate_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        index = rng.choice([rng.randrange(len(data) + 1)] * 4 + [0, 1])
        start = rng.randrange(len(data) + 1)
        if rng.random() < 0.5:
            data[index : index + 1] = rng.randbytes(1)
        else:
            data[index : index + rng.randrange(4)] = rng.choice([*WORDS, data[start : start + 20]])
    return bytes(data)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", TARGETS)
def test_fuzzed_input_loads_or_raises_user_error(name, directory):
    (target, make_seeds) = TARGETS[name]
    rng = random.Random(name)
    seeds = make_seeds()
    for seed in seeds:
        target(seed, directory)
    # Each MATLAB file starts a process.
    for _ in range(2 if name == "matlab" else 40):
        data = mutate_bytes(rng.choice(seeds), rng)
        try:
            target(data, directory)
        except UserError as error:
            assert str(error).strip()
        except Exception as error:
            raise AssertionError(f"the input was {data!r}") from error
