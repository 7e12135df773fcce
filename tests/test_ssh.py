"""The kiosk set-up in docs/ssh.md, on a real OpenSSH server that listens on loopback."""

import getpass
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.slow

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/bin")
if not (SSHD and shutil.which("ssh")):
    pytest.skip("needs an OpenSSH server and client", allow_module_level=True)
if os.geteuid() == 0 and not Path("/run/sshd").is_dir():
    pytest.skip("as root, sshd needs the folder /run/sshd", allow_module_level=True)

from tests.terminal import Terminal  # noqa: E402

MANUAL = Path(__file__).parent.parent / "docs" / "ssh.md"


@pytest.fixture
def server(tmp_path):
    for key in ("host", "visitor"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    documented = re.search(r"Match User gold\n.*?(?=```)", MANUAL.read_text(), re.DOTALL)[0]
    kiosk = documented.replace("User gold", f"User {getpass.getuser()}")
    kiosk = kiosk.replace("/opt/tui-gold/bin/tui-gold", shutil.which("tui-gold"))
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/visitor.pub\nPasswordAuthentication no\nUsePAM no\n{kiosk}"
    )
    Path("known_hosts").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    daemon = subprocess.Popen(
        [SSHD, "-D", "-e", "-f", tmp_path / "sshd_config"], stderr=subprocess.PIPE
    )
    try:
        assert b"listening" in (said := daemon.stderr.readline()), said
        options = "-F none -i visitor -o UserKnownHostsFile=known_hosts -o IdentityAgent=none"
        yield psutil.Process(daemon.pid), f"ssh {options} -p {port} {getpass.getuser()}@127.0.0.1"
    finally:
        daemon.terminate()
        daemon.communicate()


def test_a_visitor_plays_and_a_dropped_connection_leaves_no_process(server):
    daemon, ssh = server
    with Terminal(f"{ssh} -t") as term:
        term.expect("choose a map")
        term.send("\r")
        term.expect("Episode")
        term.send("s")
        term.expect("nothing can be saved")
        term.send("t")
        term.expect("The best route is found")
        visit = daemon.children(recursive=True)
        assert any("--kiosk" in " ".join(process.cmdline()) for process in visit)
        term.process.kill()

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(is_alive, visit)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_alive, visit))


def test_without_a_terminal_the_visitor_is_told_about_dash_t(server):
    _, ssh = server
    done = subprocess.run(
        [*ssh.split(), "touch", Path("made").resolve()],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 2 and "ssh -t" in done.stderr
    assert not Path("made").exists()
