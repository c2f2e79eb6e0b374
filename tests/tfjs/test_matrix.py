"""The row in the matrix: its packages, its candidates and its suites. Nothing is installed."""

import re
from argparse import Namespace

import pytest
from packaging.version import Version
from support.npm import TFJS, WASM, WEBGPU, tarball

from tfmatrix.bisection.releases import npm_releases_between
from tfmatrix.cli.options import with_chosen_candidates
from tfmatrix.core.errors import UserError
from tfmatrix.github.wheels import read_wheels, wheels_for
from tfmatrix.matrix.github_view import github_jobs
from tfmatrix.matrix.plan import make_plan
from tfmatrix.matrix.reading import load_matrix
from tfmatrix.matrix.tox_view import tox_ini


@pytest.fixture(scope="module")
def matrix():
    return load_matrix()


def versions_with(matrix, *words, env="tfjs"):
    row = with_chosen_candidates(Namespace(candidates=list(words)), matrix, matrix.row(env))
    return [text.rpartition("@")[2] for text in row.packages]


def test_the_row_is_scheduled_and_has_a_job(matrix):
    assert "tfjs" not in matrix.main_rows
    assert [job["runner"] for job in github_jobs(matrix, [matrix.row("tfjs")], "")] == ["linux"]


@pytest.mark.parametrize(
    ("words", "versions"),
    [
        (["4.20.0"], ["4.20.0"] * 3),
        ([f"{TFJS}@4.20.0"], ["4.20.0"] * 3),
        ([f"{TFJS}==4.20.0"], ["4.20.0"] * 3),
        ([TFJS], ["latest"] * 3),
        ([f"{WASM}@4.21.0"], ["4.22.0", "4.21.0", "4.22.0"]),
        ([f"{WEBGPU}@0.0.1-alpha.20", "4.2.0"], ["4.2.0", "4.2.0", "0.0.1-alpha.20"]),
    ],
)
def test_a_version_moves_the_packages_that_are_released_together(matrix, words, versions):
    assert versions_with(matrix, *words) == versions


def test_a_tarball_replaces_the_package_that_it_holds(matrix, tmp_path):
    built = tarball(tmp_path, WASM, "5.0.0").rename(tmp_path / "any name.tgz")

    assert versions_with(matrix, str(built)) == ["4.22.0", built.as_uri(), "4.22.0"]
    assert wheels_for(matrix.row("tfjs"), read_wheels(tmp_path, "dist"), matrix) == [built]
    assert wheels_for(matrix.row("cpu"), read_wheels(tmp_path, "dist"), matrix) == []


@pytest.mark.parametrize(
    ("env", "words", "message"),
    [
        ("tfjs", [f"{TFJS}@^4.0.0"], "Give one exact version"),
        ("tfjs", ["@acme/other@1.0.0"], "@acme/other is not a build for tfjs"),
        ("tfjs", ["tfjs==4.20.0"], "tfjs is not a build for tfjs, which tests @tensorflow/tfjs,"),
        ("tfjs", ["tensorflow==2.22.0"], "tensorflow is not a build for tfjs"),
        ("tfjs", ["4.20.0", f"{TFJS}@4.21.0"], "two builds"),
        ("tfjs", ["missing.tgz"], "missing.tgz does not exist"),
        ("tfjs", ["text.tgz"], "text.tgz is not an npm package"),
        ("tfjs", [f"{WASM}@tensorflow-tfjs-1.0.0.tgz"], f"holds {TFJS}, not {WASM}"),
        ("cuda", [f"{TFJS}@4.20.0"], "not a build for cuda"),
    ],
)
def test_a_wrong_candidate_is_refused(matrix, tmp_path, monkeypatch, env, words, message):
    monkeypatch.chdir(tmp_path)
    tarball(tmp_path, TFJS, "1.0.0")
    (tmp_path / "text.tgz").write_text("no archive")

    with pytest.raises(UserError, match=message):
        versions_with(matrix, *words, env=env)


def test_bisect_orders_tarballs_by_version(tmp_path):
    for version in ("4.9.0", "4.10.0", "4.11.0-rc.1", "4.11.0", "5.0.0"):
        tarball(tmp_path, TFJS, version)
    tarball(tmp_path, WASM, "4.9.5")

    found = npm_releases_between(tmp_path, TFJS, Version("4.9.0"), Version("4.11.0"), "3.12", False)

    assert [str(release.version) for release in found] == ["4.9.0", "4.10.0", "4.11.0"]


def test_a_row_gets_only_the_suites_and_the_expectations_that_are_meant_for_it(shell):
    shell.write(
        "matrix.yaml",
        """
        schema: 1
        suites: {acme: python, web: web}
        expectations: known.yaml
        environments:
          mine: {extends: tfjs, suites: web, packages: dist/tensorflow-tfjs-5.0.0.tgz}
        """,
    )
    patterns = ["acme/*", "web/*", "browser/*", "placement/*", "mistyped/*"]
    shell.write(
        "known.yaml", f"schema: 1\nexpectations: [{{test: {patterns}, reason: r, answer: 1}}]"
    )
    for folder in ("python", "web"):
        (shell.folder / folder).mkdir()
    tarball(shell.folder / "dist", TFJS, "5.0.0")
    matrix = load_matrix(shell.folder / "matrix.yaml")

    plans = {env: make_plan(matrix, env, {}) for env in ("cpu", "tfjs", "mine")}

    assert {env: (list(it.suites), it.expectations[-1]["test"]) for env, it in plans.items()} == {
        "cpu": (["", "acme"], ["acme/*", "placement/*", "mistyped/*"]),
        "tfjs": ([""], ["browser/*", "mistyped/*"]),
        "mine": (["", "web"], ["web/*", "browser/*", "mistyped/*"]),
    }
    assert plans["cpu"].suites[""] != plans["tfjs"].suites[""]
    assert f"    {TFJS}@./dist/tensorflow-tfjs-5.0.0.tgz\n" in tox_ini(matrix, shell.folder)


@pytest.mark.parametrize(("rows", "status"), [("{}", 0), ("{tfjs: {shards: 2}}", 1)])
def test_an_older_tox_ini_may_lack_the_row_unless_the_matrix_changes_it(shell, rows, status):
    shell.write("matrix.yaml", f"schema: 1\nenvironments: {rows}\n")
    text = tox_ini(load_matrix(shell.folder / "matrix.yaml"), shell.folder)
    shell.write("tox.ini", re.sub(r"\n\[testenv:tfjs\]\n(.+\n)*", "", text))

    printed = shell.tfmatrix("matrix", "--check", status=status)

    assert ("is out of date" if status else "tox.ini lacks the built-in tfjs") in printed
