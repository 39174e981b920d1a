"""`limbtrace control` on the example server, over loopback."""

import contextlib
import os
import platform
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from support import LIMBTRACE, Report, limbtrace

ANSWER = "serve_client;answer"


class Server:
    def __init__(self, process):
        self.pid = process.pid
        self.port = int(process.stdout.readline())

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def ask(self, connection, requests):
        for _ in range(requests):
            connection.sendall(b"100\n")
            assert connection.recv(64) == b"25\n"

    def serve(self, requests):
        with self.connect() as connection:
            self.ask(connection, requests)
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(64) == b""

    def control(self, *words):
        return limbtrace("control", *words, self.pid).stdout

    def snapshot(self, name):
        self.control("save", "-o", name)
        return Report(name)


@contextlib.contextmanager
def serving(*command, **variables):
    environment = {**os.environ, **variables}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=environment, start_new_session=True
    ) as process:
        try:
            yield Server(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def binary(program):
    return program("examples/server.c", "-ltrace")


@pytest.fixture
def server(binary):
    with serving(binary, LIMBTRACE_OUT="live", LIMBTRACE_MAX_THREADS="8") as running:
        yield running


def test_only_requests_between_start_and_stop_are_recorded(server):
    server.serve(2)
    assert "stopped" in server.control("status")
    server.control("start")
    assert "recording" in server.control("status")
    server.serve(3)
    first = server.snapshot("first")
    server.serve(4)
    server.control("stop")
    server.serve(5)
    assert first.path_calls[ANSWER] == 3
    assert server.snapshot("second").path_calls[f"{ANSWER};count_primes;strike_multiples"] == 7 * 4
    assert Report("live").path_calls[f"{ANSWER};send"] == 7


def test_a_connection_that_was_open_at_the_start_has_its_ancestors(server):
    with server.connect() as connection:
        server.ask(connection, 1)
        for _ in range(2):
            server.control("start")
            server.ask(connection, 3)
            server.control("stop")
            server.ask(connection, 1)
    report = server.snapshot("saved")
    assert (report.path_calls["serve_client"], report.path_calls[ANSWER]) == (0, 6)
    assert {path.split(";")[0] for path in report.contexts} == {"serve_client"}
    assert list(Report("--thread", "client", "saved").contexts) == list(report.contexts)


def test_reset_forgets_what_came_before(server):
    server.control("start")
    for _ in range(20):
        server.serve(1)
    server.control("reset")
    server.serve(2)
    assert server.snapshot("saved").path_calls[ANSWER] == 2


def test_memory_stays_flat(server):
    def footprint():
        for _ in range(5):
            for action in "stop", "reset", "start":
                server.control(action)
                for _ in range(40):
                    server.serve(1)
        status = Path(f"/proc/{server.pid}/status").read_text()
        (file,) = Path("live").glob("*/*.process")
        return int(status.split("RssAnon:")[1].split()[0]) * 1024 + file.stat().st_size

    early = footprint()
    # Threads that overlap under load each need room once. 600 threads that each kept theirs would take 40 MB.
    assert footprint() - early < 2 << 20


@pytest.mark.parametrize("variables", [{}, {"LIMBTRACE_CLOCK": "monotonic"}], ids=["tsc", "monotonic"])
def test_record_is_controlled_by_its_own_id_or_its_profile(binary, variables):
    with serving(LIMBTRACE, "record", "--paused", "-o", "live", binary, **variables) as server:
        time.sleep(0.3)
        before = time.monotonic_ns()
        server.control("start")
        server.serve(2)
        limbtrace("control", "stop", "live")
        recorded_ns = time.monotonic_ns() - before
        time.sleep(0.3)
        server.serve(1)
        report = server.snapshot("saved")
    assert report.path_calls[ANSWER] == 2
    assert 0 < report.contexts["serve_client"]["total_ns"] < recorded_ns


def test_a_program_without_a_profile_says_how_to_get_one(binary):
    with serving(binary) as server:
        assert "LIMBTRACE_OUT" in limbtrace("control", "start", server.pid, status=1).stderr


def test_a_profile_whose_program_has_ended_is_left_alone(binary):
    with serving(binary, LIMBTRACE_OUT="live"):
        pass
    (file,) = Path("live").glob("*/*.process")
    before = file.read_bytes()
    assert "no process" in limbtrace("control", "start", "live", status=1).stderr
    assert file.read_bytes() == before


@pytest.mark.parametrize("words", [[], ["pause"], ["save"], ["stop", "-o", "x"], ["stop", "1", "2"]])
def test_wrong_usage(words):
    limbtrace("control", *words, status=2)


def test_sampling_is_controlled_in_the_same_way(binary):
    def burn():
        with server.connect() as connection:
            connection.sendall(b"20000000\n")
            assert connection.recv(64) == b"1270607\n"

    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 has the sampler")
    with serving(LIMBTRACE, "record", "--mode", "sample", "--paused", "-o", "live", binary) as server:
        server.control("start")
        burn()
        server.control("stop")
        assert "count_primes" in server.snapshot("busy").functions
        server.control("reset")
        burn()
        server.control("start")
        time.sleep(0.2)
        idle = server.snapshot("idle")
    assert "accept_clients" in idle.functions
    assert "count_primes" not in idle.functions


def test_a_snapshot_before_the_start_says_how_to_start(server):
    assert "limbtrace control start" in limbtrace("control", "save", "-o", "early", server.pid).stderr
