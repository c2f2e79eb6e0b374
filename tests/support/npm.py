"""npm tarballs, and a registry on loopback that serves them."""

import base64
import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

TFJS, WASM, WEBGPU = (f"@tensorflow/tfjs{it}" for it in ("", "-backend-wasm", "-backend-webgpu"))
SCRIPTS = {TFJS: "dist/tf.min.js", WEBGPU: "dist/tf-backend-webgpu.min.js"}


def tarball(folder, name, version, files=None):
    """Named as `npm pack` names it."""
    path = folder / f"{name[1:].replace('/', '-')}-{version}.tgz"
    folder.mkdir(parents=True, exist_ok=True)
    manifest = json.dumps({"name": name, "version": version})
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for file, text in {"package.json": manifest, **(files or {})}.items():
            member, content = tarfile.TarInfo(f"package/{file}"), text.encode()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def patched_tarball(folder, python, patch, name=TFJS, version=None):
    """The real bundle that is installed beside `python`, with JavaScript added at its end."""
    (package,) = python.parents[1].glob(f"lib/*/site-packages/npm-packages/{name}")
    version = version or json.loads((package / "package.json").read_text())["version"]
    script = (package / SCRIPTS[name]).read_text("utf-8")
    return tarball(folder, name, version, {SCRIPTS[name]: f"{script}\n;{{{patch}}}\n"})


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.place = f"//127.0.0.1:{self.server_port}/npm/"
        self.url = f"http:{self.place}"
        self.documents, self.files = {}, {}
        # The Authorization header that it demands, and each request's path and header.
        self.login, self.requests = None, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, path, name, version):
        """Gives the version's `dist`, which a test may change."""
        self.files[path.name] = path.read_bytes()
        digest = base64.b64encode(hashlib.sha512(path.read_bytes()).digest()).decode()
        dist = {"tarball": f"{self.url}{path.name}", "integrity": f"sha512-{digest}"}
        document = self.documents.setdefault(name, {"versions": {}})
        document["versions"][version] = {"dist": dist}
        document["dist-tags"] = {"latest": version}
        return dist

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry, name = self.server, unquote(self.path).removeprefix("/npm/")
        registry.requests.append((name, self.headers["Authorization"]))
        if registry.login and self.headers["Authorization"] != registry.login:
            self.send_error(401)
        elif name in registry.documents or name in registry.files:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                registry.files.get(name) or json.dumps(registry.documents[name]).encode()
            )
        else:
            self.send_error(404)

    def log_message(self, *_):
        pass
