"""A run that is cut short keeps what it has, says so, and leaves nothing behind."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.records import tfmatrix
from support.suite_runs import Project, is_alive, wait_until

from tfmatrix.results.reading import read_records

RULES = """
    def test_first():
        pass

    def test_long():
        helper = subprocess.Popen(["sleep", "600"])
        server = os.getppid()
        worker = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[1]
        Path("pids.partial").write_text(f"{helper.pid} {os.getpid()} {server} {worker}")
        os.rename("pids.partial", "pids")
        time.sleep(600)

    def test_last():
        pass
"""
CUTS = {
    "ctrl-c": lambda run, worker: os.killpg(run.pid, signal.SIGINT),
    "sigterm": lambda run, worker: run.terminate(),
    "sighup": lambda run, worker: run.send_signal(signal.SIGHUP),
    "killed-worker": lambda run, worker: os.kill(worker, signal.SIGKILL),
}


@pytest.mark.parametrize(
    ("cut", "workers"), [("ctrl-c", 1), ("sigterm", 1), ("sighup", 0), ("killed-worker", 1)]
)
def test_a_run_that_is_cut_short(tmp_path, env_python, cut, workers):
    project = Project(tmp_path, env_python("dml1"), RULES)
    run = project.start(*project.command("-v", "-n", workers), PYTHONUNBUFFERED=1)
    # Only once it is printed has the first result reached the process that writes the record.
    assert any("PASSED" in line for line in run.stdout)
    wait_until((project.folder / "pids").exists)
    pids = list(map(int, (project.folder / "pids").read_text().split()))

    CUTS[cut](run, pids[-1])
    printed = run.stdout.read()

    assert run.wait() == 1, printed
    assert not project.latest["complete"]
    assert project.statuses()["first"] == "passed"
    assert project.statuses().get("long") != "passed"
    wait_until(lambda: not any(map(is_alive, pids)))
    assert {path.name for path in project.folder.glob("results/dml1/*")} == {
        "run.json",
        "junit.xml",
    }
    assert list(tmp_path.glob("temporary/tfmatrix*")) == []


def test_a_run_under_nohup_outlasts_a_hangup(tmp_path, env_python):
    rules = """
        def test_across_the_hangup():
            Path("begun").touch()
            while not Path("hung-up").exists():
                time.sleep(0.05)
    """
    project = Project(tmp_path, env_python("dml1"), rules)
    run = project.start("nohup", *project.command("-n", 0))
    wait_until((project.folder / "begun").exists)

    run.send_signal(signal.SIGHUP)
    (project.folder / "hung-up").touch()
    printed = run.communicate()[0]

    assert run.returncode == 0, printed
    assert project.latest["complete"]
    assert project.statuses() == {"across_the_hangup": "passed"}


@pytest.mark.parametrize(("workers", "isolation"), [(1, "fork"), (0, "spawn")])
def test_a_killed_run_leaves_nothing_green_or_alive(tmp_path, env_python, workers, isolation):
    rules = RULES.replace('"600"])', '"600"], start_new_session=True)') + NOT_APPLICABLE
    project = Project(tmp_path, env_python("dml1"), rules)
    quick = ["-k", "of_a_card"]
    green = project.pytest(*quick).latest
    run = project.start(*project.command("-k", "long", "-n", workers, f"--isolation={isolation}"))
    wait_until((project.folder / "pids").exists)
    pids = list(map(int, (project.folder / "pids").read_text().split()[:3]))

    run.kill()
    run.communicate()

    wait_until(lambda: not any(map(is_alive, pids)))
    assert tfmatrix("diff", *[project.folder / "results"] * 2).status == 1
    assert "has not ended" in (project.folder / "results/dml1/junit.xml").read_text()
    assert list(tmp_path.glob("temporary/tfmatrix*"))
    project.pytest(*quick)
    assert list(tmp_path.glob("temporary/tfmatrix*")) == []
    first, killed, _ = read_records([project.folder / "results"])
    assert (first.started, killed.complete) == (green["started"], False)


# The disk lasts as long as its namespace, so what is on it is copied out at the end.
ON_A_SMALL_DISK = """
    mkdir disk && mount -t tmpfs -o size=16m small disk && mkdir disk/temporary || exit
    TMPDIR=$PWD/disk/temporary "$@" --results=disk/results
    status=$?
    cp -r disk/* . && exit $status
"""
IN_A_NAMESPACE = ["unshare", "--map-root-user", "--mount"]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_disk_that_fills_stops_the_run(tmp_path, env_python, workers):
    """A full disk may have cut a trace short, so the rule in hand is an error and not a pass."""
    if subprocess.run([*IN_A_NAMESPACE, "true"]).returncode:
        pytest.skip("needs a mount namespace, for a small disk")
    rules = """
        def test_first():
            pass

        def test_as_the_disk_fills():
            subprocess.run("cat /dev/zero > disk/.filler", shell=True)

        def test_last():
            pass
    """
    project = Project(tmp_path, env_python("dml1"), rules)
    command = project.command("-n", workers)

    printed = project.run(*IN_A_NAMESPACE, "sh", "-c", ON_A_SMALL_DISK, "sh", *command, status=1)

    assert project.statuses() == {"first": "passed", "as_the_disk_fills": "error"}
    assert not project.latest["complete"]
    assert "is full" in printed
    assert sorted(os.listdir(project.folder / "results/dml1")) == ["junit.xml", "run.json"]
    assert list(project.folder.glob("temporary/tfmatrix*")) == []


def test_a_record_that_cannot_be_written_spares_the_earlier_one(tmp_path, env_python):
    project = Project(tmp_path, env_python("cpu"), NOT_APPLICABLE).pytest()
    earlier = project.latest

    # Files can grow to 1 KiB and no further, as on a disk with nothing left.
    limited = ["bash", "-c", 'ulimit -f 1; exec "$@"', "bash", *project.command()]
    printed = project.run(*limited, status=2)

    assert "cannot write" in printed
    assert project.latest == earlier
    assert len(list(Path(project.folder, "results/cpu").iterdir())) == 2


NOT_APPLICABLE = """
    @pytest.mark.needs(feature="none such")
    def test_of_a_card():
        pass
"""


def test_workers_share_a_fork_server_that_ends_with_the_run(tmp_path, env_python):
    rules = """
        @pytest.mark.parametrize("turn", range(4))
        def test_names_its_server(backend, turn):
            backend.observe("server", os.getppid())
    """
    # The path is too long to be a socket's.
    folder = tmp_path / ("long" * 30)
    folder.mkdir()

    project = Project(folder, env_python("dml1"), rules).pytest("-n", 2)

    assert list(project.statuses().values()) == ["passed"] * 4
    (server,) = {test["observed"]["server"] for test in project.latest["tests"]}
    assert not is_alive(server)


def test_a_fork_server_that_dies_stops_the_run(tmp_path, env_python):
    rules = """
        def test_as_the_server_dies():
            os.kill(os.getppid(), 9)
            time.sleep(600)

        def test_last():
            pass
    """
    project = Project(tmp_path, env_python("dml1"), rules)

    printed = project.run(*project.command("-n", 0), status=1)

    assert project.statuses() == {"as_the_server_dies": "error"}
    assert "the fork server, which starts a process for each case, has died" in printed


def test_runs_at_once_each_keep_their_record(tmp_path, env_python):
    project = Project(tmp_path, env_python("cpu"), NOT_APPLICABLE)

    runs = [project.start(*project.command(f"--label={label}")) for label in "abc"]

    assert [run.communicate() and run.returncode for run in runs] == [0, 0, 0]
    records = read_records([project.folder / "results"])
    assert sorted(record.label for record in records) == ["a", "b", "c"]
