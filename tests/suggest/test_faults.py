import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import av
import psutil
import pytest
from eaf_builder import rows

import elan_mouthgest
from elan_mouthgest.workers import on_processes

TIERS = [f"MouthGesture_{kind}_{tag}" for kind in ("auto", "score") for tag in "AB"]


@pytest.fixture
def files(example):
    return [shutil.copy(example, example.with_name(f"copy{number}.eaf")) for number in range(4)] + [example]


def results(paths):
    return [[rows(path, tier) for tier in TIERS] for path in paths]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_crash_costs_a_retry_and_a_hopeless_item_only_itself(tmp_path):
    def job(name, progress):
        is_first_try = not (tmp_path / name).exists()
        (tmp_path / name).touch()
        if name == "always" or (name == "once" and is_first_try):
            os._exit(9)
        return name.upper()

    done = dict(on_processes(job, ["a", "always", "once", "b"], 2, lambda index, share: None))
    assert done == {0: "A", 1: None, 2: "ONCE", 3: "B"}


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_no_worker_and_the_next_one_finishes(files, name):
    folder = files[0].parent
    program = [sys.executable, "-m", "elan_mouthgest", str(folder), "--jobs", "2"]
    with subprocess.Popen(program, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: any(b"MouthGesture" in path.read_bytes() for path in files))
        children = psutil.Process(run.pid).children()
        run.send_signal(getattr(signal, name))
        wait_for(lambda: not any(map(is_alive, children)))
        assert "Traceback" not in run.stderr.read()
    reports = elan_mouthgest.suggest(folder, jobs=1)
    assert any(report.signers[0].unchanged for report in reports)
    assert results(files) == results(files[:1]) * len(files)


def test_two_runs_on_one_file_both_succeed_without_duplicates(example, command):
    with ThreadPoolExecutor() as pool:
        assert [each.returncode for each in pool.map(command, [example] * 2)] == [0, 0]
    assert len(rows(example, "MouthGesture_auto_A")) == 5


def test_a_file_saved_in_elan_meanwhile_is_not_overwritten(example):
    edited = example.read_bytes().replace(b"STORM", b"GALE")
    (report,) = elan_mouthgest.suggest(example, progress=lambda share: example.write_bytes(edited))
    assert "changed by another program" in report.error
    assert example.read_bytes() == edited


def test_an_exception_in_the_progress_callback_cancels(example):
    def cancel(share):
        raise InterruptedError

    before = example.read_bytes()
    with pytest.raises(InterruptedError):
        elan_mouthgest.suggest(example, progress=cancel)
    assert example.read_bytes() == before


def test_an_unusable_cache_only_costs_time(example, monkeypatch):
    monkeypatch.setenv("ELAN_MOUTHGEST_CACHE", str(example))
    assert elan_mouthgest.suggest(example)[0].signers[0].suggestions == 5


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(files, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = elan_mouthgest.suggest(files, output_dir=tmp_path / "local", jobs=2)
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
        ThreadPoolExecutor() as pool,
    ):
        workers = client.run(os.getpid)
        run = pool.submit(elan_mouthgest.suggest, files, scheduler=cluster.scheduler_address)
        wait_for(lambda: all(client.processing().values()))
        psutil.Process(next(iter(workers.values()))).kill()
        assert [report.error for report in run.result()] == [""] * len(files)
    assert results(files) == results(report.output for report in local)


def test_a_damaged_stretch_costs_only_its_spans_and_is_tried_again(example):
    video = example.with_name("dialogue_A.mp4")
    with av.open(str(video)) as container:
        lost = [(p.pos, p.size) for p in container.demux() if p.size and 3.1 < p.pts * p.time_base < 3.5]
    damaged = bytearray(video.read_bytes())
    for place, size in lost:
        damaged[place : place + size] = bytes(size)
    video.write_bytes(damaged)
    for _ in range(2):
        first, second = elan_mouthgest.suggest(example)[0].signers
        assert (first.suggestions, first.skipped, first.unchanged) == (4, {"damaged video": 1}, False)
    assert second.unchanged
