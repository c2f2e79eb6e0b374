"""Which of an earlier job's wheels a row tests."""

import pytest

from tfmatrix.core.errors import UserError
from tfmatrix.github.wheels import check_all_are_tested, read_wheels, wheels_for
from tfmatrix.matrix.reading import load_matrix

PLUGIN = "tensorflow_directml_plugin"
LINUX = f"{PLUGIN}-0.5-cp310-cp310-manylinux2014_x86_64.whl"
WINDOWS = f"{PLUGIN}-0.5-cp310-cp310-win_amd64.whl"
LATER_PYTHON = f"{PLUGIN}-0.5-cp312-cp312-manylinux2014_x86_64.whl"


def chosen(folder, env, names):
    (folder / "dist-linux").mkdir()
    for name in names:
        (folder / "dist-linux" / name).touch()
    matrix, wheels = load_matrix(), read_wheels(folder, "dist-*")
    check_all_are_tested(wheels, [matrix.row(name) for name in matrix.main_rows], matrix)
    return [path.name for path in wheels_for(matrix.row(env), wheels, matrix)]


@pytest.mark.parametrize(
    ("env", "wanted", "others"),
    [
        ("dml", [LINUX], [WINDOWS, LATER_PYTHON, f"{PLUGIN}-0.5-py3-none-any.whl", "debug.tgz"]),
        ("dml", ["numpy-1.26-cp39-abi3-linux_x86_64.whl", LINUX], []),
        ("dml1", ["tensorflow_directml-1.15.9-cp37-cp37m-manylinux2010_x86_64.whl"], [LINUX]),
        ("cuda", ["tf_nightly-2.23-cp312-cp312-linux_x86_64.whl"], []),
        ("cpu", [], [LINUX, LATER_PYTHON]),
    ],
)
def test_a_row_gets_the_wheels_of_its_packages_that_fit_it_best(tmp_path, env, wanted, others):
    assert chosen(tmp_path, env, wanted + others) == wanted


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["plugin.tar.gz"], r"no artifact 'dist-\*' with a .whl file"),
        (["plugin.tgz"], "has a bad tarball"),
        (["plugin.whl"], "misnamed wheel"),
        ([WINDOWS, LATER_PYTHON], "dml needs tensorflow-directml-plugin for Python 3.10 on linux"),
        ([LINUX, LINUX.replace("0.5", "0.6")], "only one version"),
        ([LINUX, "acme-1.0-py3-none-any.whl"], r"none of the rows \(cpu, .* would test acme-1.0"),
    ],
)
def test_the_pinned_release_is_never_tested_in_a_wheels_place(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        chosen(tmp_path, "dml", names)
