"""Packages come from the registry that npm would use, and are checked."""

import base64
import hashlib
import os
import sys

import pytest
from support.npm import TFJS, Registry, tarball

from tfmatrix.core.errors import UserError
from tfmatrix.envs.npm_install import npm_tarballs, unpack

NAME, TOKEN = "@acme/kernels", "npm_s3cretT0ken"
BASIC = base64.b64encode(b"ann:pass word").decode()


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """It has two versions, and is the user's registry. No other configuration of npm is read."""
    for name in [it for it in os.environ if it.lower().startswith("npm_config_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "user.npmrc"))
    monkeypatch.setenv("npm_config_globalconfig", str(tmp_path / "global.npmrc"))
    monkeypatch.setenv("TFMATRIX_CACHE", str(tmp_path / "cache"))
    with Registry() as server:
        for version in ("1.2.0", "1.10.0"):
            server.dist = server.publish(tarball(tmp_path, NAME, version), NAME, version)
        (tmp_path / "global.npmrc").write_text(f"registry={server.url}\n")
        yield server


@pytest.fixture
def other():
    with Registry() as server:
        yield server


def fetched(folder, wanted="1.10.0"):
    return npm_tarballs([f"{NAME}@{wanted}"], folder)[NAME]


@pytest.mark.parametrize("winner", ["variable", "VARIABLE", "project", "user", "scope"])
def test_the_registry_is_chosen_as_npm_chooses_it(tmp_path, monkeypatch, registry, other, winner):
    (tmp_path / "global.npmrc").write_text(f"registry={other.url}\n")
    if winner.lower() == "variable":
        (tmp_path / ".npmrc").write_text(f"registry={other.url}\n")
        name = "npm_config_registry" if winner.islower() else "NPM_CONFIG_REGISTRY"
        monkeypatch.setenv(name, registry.url.rstrip("/"))
    elif winner == "project":
        (tmp_path / "user.npmrc").write_text(f"registry={other.url}\n")
        (tmp_path / ".npmrc").write_bytes(
            f'\ufeff; ours\r\nregistry = "{registry.url}"\r\n'.encode()
        )
    elif winner == "user":
        (tmp_path / "user.npmrc").write_text(f"registry={other.url}\nregistry={registry.url} # x\n")
    else:
        monkeypatch.setenv("npm_config_registry", other.url)
        (tmp_path / "user.npmrc").write_text(f"@acme:registry={registry.url}\n")

    assert fetched(tmp_path, "latest").read_bytes() == registry.files["acme-kernels-1.10.0.tgz"]
    assert other.requests == []


@pytest.mark.parametrize(
    ("lines", "header"),
    [
        ("PLACE:_authToken=${NPM_TOKEN}", f"Bearer {TOKEN}"),
        (f"PLACE:_auth={BASIC}", f"Basic {BASIC}"),
        ("PLACE:username=ann\nPLACE:_password=cGFzcyB3b3Jk", f"Basic {BASIC}"),
        ("registry=http://ann:pass%20word@HOST", f"Basic {BASIC}"),
    ],
)
def test_a_login_goes_to_its_own_registry_only(
    tmp_path, monkeypatch, registry, other, lines, header
):
    monkeypatch.setenv("NPM_TOKEN", TOKEN)
    text = lines.replace("PLACE", registry.place).replace("HOST", registry.place[2:])
    (tmp_path / ".npmrc").write_text(text)
    registry.login = header
    registry.dist.update(other.publish(tmp_path / "acme-kernels-1.10.0.tgz", NAME, "1.10.0"))

    fetched(tmp_path, "1.2.0")
    fetched(tmp_path, "1.10.0")

    assert {sent for _, sent in registry.requests} == {header}
    assert other.requests == [("acme-kernels-1.10.0.tgz", None)]


def test_a_tarball_is_downloaded_once_unless_its_copy_is_damaged(tmp_path, registry):
    def downloads():
        kept = fetched(tmp_path)
        assert kept.read_bytes() == registry.files["acme-kernels-1.10.0.tgz"]
        return sum(name.endswith(".tgz") for name, _ in registry.requests)

    assert [downloads(), downloads()] == [1, 1]
    fetched(tmp_path).write_bytes(b"damaged")
    assert downloads() == 2


@pytest.mark.parametrize("key", ["integrity", "shasum"])
def test_a_tarball_with_another_hash_is_refused_and_not_kept(tmp_path, registry, key):
    if key == "shasum":
        del registry.dist["integrity"]
        registry.dist["shasum"] = hashlib.sha1(
            registry.files["acme-kernels-1.10.0.tgz"]
        ).hexdigest()
    registry.files["acme-kernels-1.10.0.tgz"] += b"\0"

    with pytest.raises(UserError, match=rf"{NAME}@1\.10\.0 failed its integrity check"):
        fetched(tmp_path)
    assert list((tmp_path / "cache").rglob("*.tgz")) == []


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda it: it.dist.pop("integrity"), "gives no hash of @acme/kernels@1.10.0"),
        (lambda it: it.documents[NAME]["versions"].pop("1.10.0"), "no version 1.10.0 .* are 1.2.0"),
        (lambda it: it.documents.clear(), r"cannot get @acme/kernels from .*/npm/: HTTP 404"),
        (lambda it: it.files.clear(), "cannot get the tarball of .* HTTP 404"),
        (lambda it: it.files.update({NAME: b"<html>"}), "Is it an npm registry"),
        (lambda it: it.dist.update(tarball="file:///dev/null"), "no http or https URL"),
        (lambda it: setattr(it, "login", "another"), "HTTP 401 .* login in .npmrc"),
        (lambda it: it.server_close(), "Connection refused. Check `registry`"),
    ],
)
def test_an_error_names_its_cause_and_no_password(tmp_path, registry, spoil, message):
    (tmp_path / ".npmrc").write_text(f"registry=http://ann:{TOKEN}@{registry.place[2:]}")
    spoil(registry)

    with pytest.raises(UserError, match=message) as error:
        fetched(tmp_path)
    assert TOKEN not in str(error.value)


def test_a_tarball_cannot_write_outside_its_package(tmp_path):
    hostile = tarball(tmp_path, NAME, "1.0.0", {"../../../escaped": "x"})

    with pytest.raises(UserError, match="outside the package"):
        unpack(NAME, hostile, tmp_path / "site")
    assert list(tmp_path.rglob("escaped")) == []


def test_a_failed_check_fails_the_row_and_the_token_is_in_no_file(shell, registry, tmp_path):
    registry.login = f"Bearer {TOKEN}"
    registry.publish(tarball(tmp_path, TFJS, "4.22.0"), TFJS, "4.22.0")["integrity"] = "sha512-AAAA"
    shell.write(".npmrc", f"registry={registry.url}\n{registry.place}:_authToken=${{NPM_TOKEN}}\n")
    shell.write("matrix.yaml", "schema: 1\n")
    shell.environ.update({name: it for name, it in os.environ.items() if "npm_config" in name})
    shell.tfmatrix("matrix", "--write")

    printed = shell.run(sys.executable, "-m", "tox", "-e", "tfjs", status=1, NPM_TOKEN=TOKEN)

    assert "failed its integrity check" in printed
    assert "failed its integrity check" in shell.record("tfjs")["problems"][0]
    written = [path.read_bytes() for path in shell.folder.rglob("*") if path.is_file()]
    assert [text for text in [printed.encode(), *written] if TOKEN.encode() in text] == []
