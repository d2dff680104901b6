"""Another machine: a real sshd on loopback, run by an ordinary user, with a home and a tmux server of its own."""

import os
import pwd
import queue
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from ait.tmux.server import NoServerError
from tests.support.desk import Desk
from tests.support.running import processes_where
from tests.support.terminal import PrivateTmux
from tests.support.waiting import wait_for

NOBODY = 65534
PROJECT = Path(__file__).parents[2]
SSH = shutil.which("ssh")
SSHD = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin:/usr/bin")


def why_not():
    """Empty where another machine can be made."""
    if not (SSH and SSHD):
        return "OpenSSH's client and server are not both installed"
    if os.getuid() == 0 and subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        return "root needs a mount namespace to start sshd as an ordinary user"
    return ""


class Wire:
    """Passes connections on to a port, late by `delay` seconds each way. It can hang, and be cut."""

    def __init__(self, target, delay=0.0):
        self._target, self._delay = target, delay
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.connections = self.bytes = 0
        self.flowing = threading.Event()
        self.flowing.set()
        self._sockets = []
        _start(self._accept)

    def cut(self):
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._sockets.append(self._listener)
        self.cut()
        self.flowing.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self._target))
                self.connections += 1
                self._sockets += [near, far]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    under_way = queue.SimpleQueue()
                    _start(self._take, source, under_way)
                    _start(self._deliver, under_way, sink)

    def _take(self, source, under_way):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.bytes += len(data)
                under_way.put((time.monotonic() + self._delay, data))
        under_way.put(None)

    def _deliver(self, under_way, sink):
        with suppress(OSError):
            for due, data in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                self.flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


class OtherMachine:
    """`folder` must be one that anybody can reach. `ssh NAME` leads here, for whoever has `folder/bin` on the PATH."""

    def __init__(self, folder, name="devbox", delay=0.0):
        self.name, self.home = name, folder / name
        self.keys, sockets = folder / f"{name}-keys", folder / f"{name}-tmux"
        self.user = "guest" if os.getuid() == 0 else pwd.getpwuid(os.getuid()).pw_name
        uid = os.getuid() or NOBODY
        self._owned = [self.home, self.keys, sockets]
        for made in (self.home / ".local/bin", self.keys, sockets / f"tmux-{uid}", folder / "bin"):
            made.mkdir(0o700, parents=True, exist_ok=True)
        path = f"/usr/bin:/bin:{Path(shutil.which('tmux')).parent}"
        self.environment = {"HOME": self.home, "TMUX_TMPDIR": sockets, "PATH": path, "LANG": "C.UTF-8"}
        self.install(f'exec {shlex.quote(sys.executable)} -P -m ait "$@"')
        self.tmux = _TheirTmux(str(sockets / f"tmux-{uid}/default"), self)
        self.desk = Desk(self.tmux, self.home)
        port = self._start_sshd()
        self.wire = Wire(port, delay)
        self._make_known(folder)

    def install(self, script):
        """What `ait` is there. Like pipx's, it is not on the PATH that sshd gives."""
        program = self.home / ".local/bin/ait"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def as_its_user(self, *argv):
        words = ["env", "-i", *(f"{name}={value}" for name, value in self.environment.items()), *argv]
        if os.getuid():
            return words
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", *self._owned], capture_output=True)
        script = Path(__file__).with_suffix(".sh")
        return ["unshare", "--mount", script, self.home, sys.base_prefix, PROJECT, sys.prefix, "--", *words]

    def remote_ends(self):
        return processes_where(
            lambda each: each.cmdline()[-2:] == ["ait", "remote"] and each.environ().get("HOME") == str(self.home)
        )

    def close(self):
        self.wire.close()
        self.desk.close()
        with suppress(NoServerError):
            self.tmux.run("kill-server")
        self._sshd.terminate()
        self._sshd.wait()

    def _start_sshd(self):
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.keys / key], check=True)
        shutil.copy(self.keys / "user.pub", self.keys / "authorized")
        shutil.copy(self.keys / "user", self.keys.with_name(f"{self.name}-identity"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        settings = {
            "ListenAddress": f"127.0.0.1:{port}", "HostKey": self.keys / "host", "PidFile": "none",
            "AuthorizedKeysFile": self.keys / "authorized", "StrictModes": "no", "PermitUserRC": "no",
            "AllowUsers": self.user, "DisableForwarding": "yes",
            "SetEnv": " ".join(f"{name}={value}" for name, value in self.environment.items()),
        }  # fmt: skip
        (self.keys / "config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        self.log = log = self.keys / "log"
        log.touch()
        self._sshd = subprocess.Popen(self.as_its_user(SSHD, "-D", "-f", self.keys / "config", "-E", log))
        wait_for(lambda: "listening" in log.read_text() or self._sshd.poll() is not None)
        assert self._sshd.poll() is None, log.read_text()
        return port

    def _make_known(self, folder):
        """ssh finds its config by the password file and not by $HOME, so a script on the PATH names ours."""
        self.known_hosts = folder / f"{self.name}-known"
        self.known_hosts.write_text(f"{self.name} {(self.keys / 'host.pub').read_text()}")
        (folder / f"{self.name}.ssh").write_text(
            f"Host {self.name}\nPort {self.wire.port}\nUser {self.user}\nHostKeyAlias {self.name}\n"
            f"IdentityFile {folder}/{self.name}-identity\nUserKnownHostsFile {self.known_hosts}\n"
        )
        (folder / "ssh_config").write_text(
            f"Include {folder}/*.ssh\nHost *\nHostName 127.0.0.1\nPort {self.wire.port}\nIdentitiesOnly yes\n"
            "IdentityAgent none\nIdentityFile none\nGlobalKnownHostsFile none\nUserKnownHostsFile none\n"
        )
        (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {SSH} -F {folder}/ssh_config "$@"\n')
        (folder / "bin/ssh").chmod(0o755)


class _TheirTmux(PrivateTmux):
    def __init__(self, socket, machine):
        super().__init__(socket)
        self._machine = machine

    def start(self, *argv, **options):
        """The server is its user's, and so are the files that the test has made for the new pane."""
        first = self._machine.as_its_user(*self.argv, "start-server", ";", "set-option", "-s", "exit-empty", "off")
        if not os.path.exists(self.socket):
            subprocess.run(first, check=True)
        return super().start(*argv, **options)


def _start(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()
