import subprocess

import psutil

from rumourwatch.stream.kafka.broker import free_port
from tests.commands import BIN, error_of


def test_the_broker_listens_on_loopback_and_stops_with_its_command(tmp_path):
    port = free_port()
    arguments = ["broker", "--port", str(port), "--data-dir", tmp_path]
    with subprocess.Popen([BIN / "rumourwatch", *arguments], stdout=subprocess.PIPE) as command:
        try:
            assert f"ready at 127.0.0.1:{port}".encode() in command.stdout.readline()
            [java] = psutil.Process(command.pid).children()
            listening = {s.laddr.ip for s in java.net_connections() if s.status == "LISTEN"}
            assert listening == {"127.0.0.1"}
            assert f"cannot use port {port}" in error_of(*arguments)
            assert "another broker" in error_of(*arguments, "--port", free_port())
        finally:
            command.terminate()
    assert command.returncode == 0
    assert not java.is_running()


def test_missing_java_is_one_line(tmp_path):
    line = error_of("broker", "--data-dir", tmp_path, env={"PATH": str(tmp_path)})
    assert "needs Java 17" in line
