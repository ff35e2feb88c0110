"""The reader of pickled weights, on files that torch wrote."""

import pickle
from contextlib import suppress

import numpy as np
import pytest
import torch
from mutations import damaged, randoms

from dragoman.models.conversion.pickled import UnsafePickleError, pickled_tensors

both_formats = pytest.mark.parametrize("zipped", [True, False], ids=["zip", "old format"])


def saved(content, folder, zipped):
    torch.save(content, folder / "weights.bin", _use_new_zipfile_serialization=zipped)
    return folder / "weights.bin"


class MakesAFile:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


@both_formats
def test_tensors_are_read_whatever_their_type_and_layout(zipped, tmp_path):
    matrix = torch.arange(24.0).reshape(4, 6) / 7
    tensors = {
        "plain": matrix,
        "transposed": matrix.T,
        "window": matrix[1:3, 2::2],
        "half": matrix.half(),
        "bfloat": matrix.bfloat16(),
        "double": matrix.double(),
        "parameter": torch.nn.Parameter(-matrix),
    }

    found = pickled_tensors(saved(tensors | {"steps": torch.arange(3)}, tmp_path, zipped))

    for name, tensor in tensors.items():
        np.testing.assert_array_equal(found[name].read(), tensor.detach().double().numpy())


@both_formats
def test_anything_but_tensors_is_refused_and_not_run(zipped, tmp_path):
    file = saved({"weight": torch.ones(2), "extra": MakesAFile(tmp_path / "ran")}, tmp_path, zipped)

    with pytest.raises(UnsafePickleError, match="only tensors"):
        pickled_tensors(file)
    assert not (tmp_path / "ran").exists()


@both_formats
def test_a_whole_pickled_network_is_refused(zipped, tmp_path):
    with pytest.raises(UnsafePickleError, match="Linear"):
        pickled_tensors(saved(torch.nn.Linear(2, 2), tmp_path, zipped))


@both_formats
def test_a_file_that_is_cut_short_is_an_error(zipped, tmp_path):
    file = saved({"weight": torch.ones(1000)}, tmp_path, zipped)
    file.write_bytes(file.read_bytes()[:-2000])

    with pytest.raises(ValueError, match="damaged"):
        pickled_tensors(file)["weight"].read()


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs", pickle.dumps({"a": 1})])
def test_other_files_are_an_error(content, tmp_path):
    (tmp_path / "weights.bin").write_bytes(content)

    with pytest.raises(ValueError, match="not a file of tensors"):
        pickled_tensors(tmp_path / "weights.bin")


@both_formats
def test_a_damaged_file_is_read_or_is_an_error(zipped, tmp_path):
    data = saved(
        {"a": torch.ones(2, 3).T, "b": torch.ones(2).half()}, tmp_path, zipped
    ).read_bytes()
    for number, random in enumerate(randoms()):
        (file := tmp_path / f"{number}.bin").write_bytes(damaged(data, random))
        with suppress(ValueError):
            for tensor in pickled_tensors(file).values():
                tensor.read()
