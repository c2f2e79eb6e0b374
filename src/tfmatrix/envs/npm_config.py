"""The user's npm configuration, read as npm reads it, so that Node.js need not be installed."""

from __future__ import annotations

import base64
import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tfmatrix.core.errors import UserError
from tfmatrix.matrix.yaml_tree import read_source

_PREFIX = "npm_config_"
DEFAULT_REGISTRY = "https://registry.npmjs.org/"
_SETTING = re.compile(r"""\s*([^;#=\s][^=]*?)\s*=\s*(?:"(.*)"|'(.*)'|([^;#]*?))\s*(?:[;#].*)?""")
_VARIABLE = re.compile(r"\$\{(\w+)(\??)\}")


class NpmConfig:
    """Environment variables win over the project's .npmrc, then the user's, then the global one."""

    def __init__(self, project: Path) -> None:
        self._settings = {
            _key(name[len(_PREFIX) :]): value
            for name, value in sorted(os.environ.items())
            if name.lower().startswith(_PREFIX) and value
        }
        self._add(project / ".npmrc")
        self._add(Path(self.get("userconfig") or "~/.npmrc").expanduser())
        node = shutil.which("node")
        prefix = self.get("prefix") or (node and Path(node).resolve().parent.parent)
        if global_file := self.get("globalconfig") or (prefix and Path(prefix, "etc", "npmrc")):
            self._add(Path(global_file).expanduser())

    def get(self, key: str) -> str:
        def value_of(match: re.Match[str]) -> str:
            if match[1] not in os.environ and not match[2]:
                raise UserError(f"npm's setting {key} needs the variable {match[1]}; set it")
            return os.environ.get(match[1], "")

        return _VARIABLE.sub(value_of, self._settings.get(key, ""))

    def registry(self, package: str) -> str:
        scope = package.partition("/")[0]
        url = self.get(f"{scope}:registry") or self.get("registry") or DEFAULT_REGISTRY
        return f"{url.rstrip('/')}/"

    def authorization(self, url: str, registry: str) -> str:
        """The header for the longest //host/path that has a login, or else for that of the registry
        if the URL is on its host. No other host is sent a registry's login.
        """
        parts, own = urlsplit(url), urlsplit(registry)
        host = parts.netloc.rpartition("@")[2]
        is_own = (parts.scheme, host) == (own.scheme, own.netloc.rpartition("@")[2])
        for path in (parts.path, own.path) if is_own else (parts.path,):
            steps = path.split("/")
            for end in range(len(steps), 0, -1):
                place = f"//{host}{'/'.join(steps[:end])}"
                if header := self._login_at(f"{place}/") or self._login_at(place):
                    return header
        if is_own and own.username:
            return _basic(unquote(own.username), unquote(own.password or "").encode())
        return ""

    def _login_at(self, place: str) -> str:
        if token := self.get(f"{place}:_authToken"):
            return f"Bearer {token}"
        if encoded := self.get(f"{place}:_auth"):
            return f"Basic {encoded}"
        user = self.get(f"{place}:username")
        return user and _basic(user, base64.b64decode(self.get(f"{place}:_password")))

    def _add(self, file: Path) -> None:
        lines = read_source(file)[0].splitlines() if file.is_file() else []
        # Within a file the last line counts.
        for line in reversed(lines):
            if setting := _SETTING.fullmatch(line):
                self._settings.setdefault(setting[1], setting[2] or setting[3] or setting[4] or "")


def _key(name: str) -> str:
    return name if name.startswith("//") else name.lower().replace("_", "-")


def _basic(user: str, password: bytes) -> str:
    return f"Basic {base64.b64encode(user.encode() + b':' + password).decode()}"
