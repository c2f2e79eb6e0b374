"""Lists and downloads a package's versions from the user's npm registry."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
import ssl
from http.client import HTTPException, InvalidURL
from pathlib import Path
from typing import TypedDict
from urllib.error import HTTPError
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener, getproxies

from tfmatrix.core.errors import UserError
from tfmatrix.core.npm import NpmPackage
from tfmatrix.core.privacy import redact_machine
from tfmatrix.envs.npm_config import DEFAULT_REGISTRY, NpmConfig
from tfmatrix.system.storage import cache_folder, progress, write_whole

_TIMEOUT_SECONDS = 120
_NEIGHBOURS_SHOWN = 3
# The short form of a package's document, where the registry has one.
_ACCEPT = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*"
# The strongest first.
_ALGORITHMS = ("sha512", "sha384", "sha256", "sha1")


class _Dist(TypedDict, total=False):
    tarball: str
    integrity: str
    # SHA-1, which is all that some registries give.
    shasum: str


class NpmRegistry:
    def __init__(self, project: Path) -> None:
        self._config = NpmConfig(project)

    def address(self, name: str) -> str:
        """The registry that has the package, without any login."""
        return redact_machine(self._config.registry(name))

    def versions(self, name: str) -> list[str]:
        return list(self._releases(name)[0])

    def tarball(self, package: NpmPackage) -> Path:
        """The package's tarball in the cache. It has the hash that the registry gives for it."""
        releases, tags = self._releases(package.name)
        version = tags.get(package.wanted, package.wanted)
        if version not in releases:
            raise UserError(
                f"the npm registry has no version {version} of {package.name}; "
                f"the nearest are {_neighbours(list(releases), version)}"
            )
        dist, release = releases[version], f"{package.name}@{version}"
        algorithm, wanted = _integrity(dist, release)
        kept = cache_folder("npm") / f"{hashlib.sha256(wanted.encode()).hexdigest()[:32]}.tgz"
        if not kept.is_file() or _digest(algorithm, kept.read_bytes()) != wanted:
            progress(f"downloading {release}")
            content = self._get(package.name, dist.get("tarball", ""), f"the tarball of {release}")
            found = _digest(algorithm, content)
            if found != wanted:
                raise UserError(
                    f"{release} failed its integrity check, and was not installed: the registry "
                    f"lists {algorithm}-{wanted}, but its tarball has {algorithm}-{found}"
                )
            write_whole(kept, content)
        return kept

    def _releases(self, name: str) -> tuple[dict[str, _Dist], dict[str, str]]:
        """The download of each version, and the version of each tag."""
        content = self._get(name, f"./{quote(name, safe='@')}", name)
        try:
            document = json.loads(content)
            releases = {version: it["dist"] for version, it in document["versions"].items()}
            return releases, dict(document.get("dist-tags", {}))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UserError(
                f"{self.address(name)} gave no list of {name}'s versions. Is it an npm registry?"
            ) from None

    def _get(self, name: str, address: str, what: str) -> bytes:
        registry = self._config.registry(name)
        # Like npm, this takes from the user's registry what a mirror lists under the public one.
        url = urljoin(registry, re.sub(f"^{re.escape(DEFAULT_REGISTRY)}", "./", address))
        advice = "Check `registry` in .npmrc, or npm_config_registry"
        try:
            return self._download(url, registry)
        except HTTPError as error:
            cause = f"HTTP {error.code} {error.reason}"
            if error.code in (401, 403):
                advice = "Check the registry's login in .npmrc"
        except (ValueError, InvalidURL):
            # Their messages may quote a login.
            cause = "the address is no http or https URL, or the login is malformed"
        except (OSError, HTTPException) as error:
            cause = str(getattr(error, "reason", error))
        shown = self.address(name)
        raise UserError(f"cannot get {what} from the npm registry {shown}: {cause}. {advice}")

    def _download(self, url: str, registry: str) -> bytes:
        parts, setting = urlsplit(url), self._config.get
        if parts.scheme not in ("http", "https"):
            raise ValueError
        without_login = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        request = Request(without_login, headers={"Accept": _ACCEPT})
        if login := self._config.authorization(url, registry):
            request.add_unredirected_header("Authorization", login)
        proxies = getproxies()
        if (proxy := setting("https-proxy") or setting("proxy")) not in ("", "false", "null"):
            proxies.update(http=proxy, https=proxy)
        if f".{parts.hostname}".endswith(tuple(_suffixes(setting("noproxy")))):
            proxies = {}
        opener = build_opener(ProxyHandler(proxies), HTTPSHandler(context=self._tls()))
        with opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read())

    def _tls(self) -> ssl.SSLContext:
        only = self._config.get("cafile")
        file = only or os.environ.get("NODE_EXTRA_CA_CERTS")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if only else ssl.create_default_context()
        try:
            if file:
                tls.load_verify_locations(Path(file).expanduser())
        except OSError as error:
            raise UserError(f"cannot read npm's certificates in {file}: {error.strerror}") from None
        if self._config.get("strict-ssl") == "false":
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        return tls


def _suffixes(domains: str) -> list[str]:
    return [f".{domain.lstrip('.')}" for domain in domains.replace(",", " ").split()]


def _integrity(dist: _Dist, release: str) -> tuple[str, str]:
    """The strongest hash that the registry gives: its algorithm, and its value in base64."""
    listed = dict(re.findall(r"(\w+)-([\w+/=]+)", dist.get("integrity") or ""))
    if re.fullmatch("[0-9a-f]{40}", dist.get("shasum") or ""):
        listed.setdefault("sha1", base64.b64encode(bytes.fromhex(dist["shasum"])).decode())
    for algorithm in _ALGORITHMS:
        if algorithm in listed:
            return algorithm, listed[algorithm]
    raise UserError(f"the npm registry gives no hash of {release}, so it cannot be checked")


def _digest(algorithm: str, content: bytes) -> str:
    return base64.b64encode(hashlib.new(algorithm, content).digest()).decode()


def _neighbours(versions: list[str], missing: str) -> str:
    ordered = sorted([*versions, missing], key=lambda it: list(map(int, re.findall(r"\d+", it))))
    at = ordered.index(missing)
    below, above = ordered[:at][-_NEIGHBOURS_SHOWN:], ordered[at + 1 :][:_NEIGHBOURS_SHOWN]
    return ", ".join([*below, *above]) or "none"
