"""Where the ops of a user's own script ran: the two ends of `tfmatrix exec --placement`."""

from __future__ import annotations

import json
import os
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterator, MutableMapping, TypeVar

from tfmatrix.backends import Backend
from tfmatrix.kernels.text import op_label, wrapped
from tfmatrix.report.text import counted, inert, one_line
from tfmatrix.storage import PACKAGE

_HOOK = Path(__file__).with_name("inside") / "site_hook.py"
_NODES_SHOWN = 4
_Variables = TypeVar("_Variables", bound=MutableMapping[str, str])


def watch(variables: _Variables, folder: Path) -> _Variables:
    """Changes and returns the variables, so that a Python under them reports to `folder`."""
    site = folder.absolute() / "site"
    site.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(_HOOK, site / "sitecustomize.py")
    entries = [str(site), variables.get("PYTHONPATH")]
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, entries))
    variables["TFMATRIX_PACKAGE"] = str(PACKAGE / "__init__.py")
    return variables


def summarise(folder: Path, backend: Backend, partial: bool) -> str:
    """`partial` says that the emulator left kernels uncomputed."""
    reports, lost = [], 0
    for path in sorted(folder.glob("*.placement")):
        try:
            reports.append(json.loads(path.read_text("utf-8")))
        except ValueError:
            lost += 1
    gaps = []
    if partial:
        gaps.append("Kernels were not computed, so the script may have taken other paths.")
    if lost:
        gaps.append(f"The ops of a process that ended abruptly are missing ({lost} in all).")
    lines = [f"Placement{' (partial)' if gaps else ''}:"]
    lines += [f"  {line}" for line in gaps]
    nodes = _distinct(reports)
    if nodes:
        lines += _by_device(nodes)
        if any(report["had_device"] for report in reports):
            lines += _fallbacks([node for node in nodes if node["device"].startswith("CPU")])
        elif backend.device_type:
            lines.append(f"  TensorFlow saw no {backend.device_type} device, so all fell back.")
    elif not lost:
        lines.append("  No op was seen. Only Python is watched, and not under -E, -I or -S.")
    if any(report["by_result"] for report in reports):
        lines.append("  In TensorFlow 1, the device of an eager op is read from its tensors.")
    return inert("\n".join(lines))


def _distinct(reports: list[dict[str, Any]]) -> list[dict[str, str]]:
    nodes = {tuple(node.values()): node for report in reports for node in report["nodes"]}
    return [nodes[key] for key in sorted(nodes)]


def _by_device(nodes: list[dict[str, str]]) -> Iterator[str]:
    for device in sorted(
        {node["device"] for node in nodes}, key=lambda name: ("CPU" in name, name)
    ):
        ops = Counter(node["op"] for node in nodes if node["device"] == device)
        yield f"  {device}: {counted(sum(ops.values()), 'node')}"
        yield from wrapped(", ".join(f"{op} {count:,}" for op, count in ops.most_common()), 4)


def _fallbacks(on_cpu: list[dict[str, str]]) -> Iterator[str]:
    groups = defaultdict(list)
    for node in on_cpu:
        # A constant is put beside whatever reads it.
        if node["op"] != "Const":
            groups[node["lacks"], op_label(node["op"], node["dtype"])].append(node["name"])
    headings = {
        True: "Fell back to the CPU",
        False: "On the CPU despite a kernel, by a device scope, colocation or host data",
    }
    for lacking, heading in headings.items():
        chosen = sorted((label, why) for why, label in groups if bool(why) == lacking)
        if chosen or lacking:
            count = sum(len(groups[why, label]) for label, why in chosen)
            yield f"  {heading}: {counted(count, 'node')}"
        for label, why in chosen:
            yield f"    {label}: {why}" if why else f"    {label}"
            # An eager op is named after itself.
            names = [one_line(name) for name in groups[why, label] if name != label.split()[0]]
            yield from (f"      {name}" for name in names[:_NODES_SHOWN])
            if len(names) > _NODES_SHOWN:
                yield f"      and {len(names) - _NODES_SHOWN:,} more"
