"""`make demo-cluster`, as a newcomer meets it."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from tests.support.programs import running, wait_until
from tools.generate import ROOT


def test_the_printed_commands_work_and_ctrl_c_leaves_nothing(tmp_path):
    log = tmp_path / "log"
    with running([sys.executable, "-m", "tools.demo_cluster"], log, cwd=ROOT) as demo:
        wait_until(lambda: "Ctrl-C" in log.read_text() or demo.poll() is not None, "the demo", 300)
        assert demo.poll() is None, log.read_text()
        exports = "\n".join(re.findall(r"export .*", log.read_text()))

        def shell(command):
            environment = {"PATH": os.defpath, "HOME": str(tmp_path)}
            script = ["sh", "-ec", f"{exports}\n{command}"]
            return subprocess.check_output(script, env=environment, text=True)

        wait_until(
            lambda: re.search("Running|Completed", shell("kubectl get pods")), "the first Job"
        )
        assert "cvr" in shell("kubectl get mm")
        folder = Path(shell("echo $KUBECONFIG").strip()).parent
        children = psutil.Process(demo.pid).children(recursive=True)

        demo.send_signal(signal.SIGINT)
        assert demo.wait(120) == 0

    assert "Traceback" not in log.read_text()
    assert not [child for child in children if child.is_running()]
    assert not folder.exists()
