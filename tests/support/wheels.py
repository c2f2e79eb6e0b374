"""Wheels for tests: a tiny one, and a real one packed again from its installed files."""

import csv
import zipfile


def pack(folder, stem, files, tag):
    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{stem}-{tag}.whl"
    record = f"{stem}.dist-info/RECORD"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.writestr(record, "".join(f"{name},,\n" for name in [*files, record]))
    return wheel


def tiny_wheel(folder, word):
    """acme 1.0, whose module has WORD."""
    files = {
        "acme.py": f"WORD = {word!r}\n",
        "acme-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n",
        "acme-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    }
    return pack(folder, "acme-1.0", files, "py3-none-any")


def repacked(python, name, folder, old, new):
    """The installed package as a wheel of the same version, with some bytes replaced."""
    (info,) = python.parent.parent.glob(f"lib/*/site-packages/{name}-*.dist-info")
    names = [row[0] for row in csv.reader((info / "RECORD").read_text().splitlines())]
    wanted = [it for it in names if not it.endswith((".pyc", "/RECORD")) and it[:3] != "../"]
    files = {it: (info.parent / it).read_bytes() for it in wanted}
    assert any(old in content for content in files.values())
    files = {it: content.replace(old, new) for it, content in files.items()}
    tag = (info / "WHEEL").read_text().split("Tag: ")[1].split()[0]
    return pack(folder, info.stem, files, tag)
