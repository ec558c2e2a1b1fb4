import os
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from tests.support.programs import debian_program, free_port, running, wait_until


@pytest.fixture(scope="session")
def java():
    return debian_program("default-jre-headless", "java")


@pytest.fixture(scope="module")
def connect_server(java, tmp_path_factory):
    """A Spark Connect server with two executor processes. Yields its URL."""
    installed = Path(find_spec("pyspark").origin).parent
    # Workers write under Spark's home, so give them one outside the environment.
    home = tmp_path_factory.mktemp("spark")
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(installed / part)
    (home / "RELEASE").touch()
    port = free_port()
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.local.dir": home,
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.ui.enabled": "false",
    }
    command = [
        *(home / "bin" / "spark-submit", "--master", "local-cluster[2,1,1024]"),
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *(part for name, value in settings.items() for part in ("--conf", f"{name}={value}")),
        "spark-internal",
    ]
    environment = {
        **os.environ,
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }

    def listening():
        with socket.create_connection(("127.0.0.1", port)):
            return True

    with running(command, home / "server.log", env=environment, cwd=home) as server:
        wait_until(listening, "Spark Connect", seconds=240)
        try:
            yield f"sc://127.0.0.1:{port}"
        finally:
            for child in psutil.Process(server.pid).children(recursive=True):
                child.kill()
