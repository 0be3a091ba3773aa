"""User, network and process namespaces, made with util-linux. They need no privilege."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

from tellwire.probe.errors import ProbeError

_UNSHARE = (
    *("--user", "--map-current-user", "--keep-caps"),
    *("--net", "--pid", "--fork", "--mount-proc", "--kill-child"),
)
_EXIT_LIMIT = 5.0


class NoNamespace(ProbeError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"cannot cut a host off from the network here ({cause}); allow unprivileged user "
            "namespaces, or pass --allow-network to run it with this machine's network"
        )


class Namespace:
    """Holds the namespaces open. They end on `close`, or when this process dies in any way."""

    def __init__(self) -> None:
        unshare, nsenter = shutil.which("unshare"), shutil.which("nsenter")
        if not unshare or not nsenter:
            raise NoNamespace("unshare and nsenter, from util-linux, are not on PATH")
        self._nsenter = nsenter
        self._link, far_end = socket.socketpair()
        init = Path(__file__).with_name("namespace_init.py")
        with far_end:
            self._holder = subprocess.Popen(
                [unshare, *_UNSHARE, sys.executable, "-I", "-S", str(init)],
                stdin=far_end.fileno(),
                stderr=subprocess.PIPE,
                text=True,
                env={},
                start_new_session=True,
            )
        if not self._link.recv(1):
            raise NoNamespace(self.close().strip().rpartition("\n")[2])

    def enter(self, folder: Path) -> list[str]:
        """The arguments to put before a command, so that it runs inside."""
        pid = self._holder.pid
        return [
            self._nsenter,
            *(f"--target={pid}", "--user", "--net", "--mount", "--preserve-credentials"),
            *(f"--pid=/proc/{pid}/ns/pid_for_children", "--", "env", f"--chdir={folder}"),
        ]

    def new_socket(self) -> socket.socket:
        """A socket on the inside network, for this process to serve from outside."""
        self._link.send(b"?")
        _, descriptors, _, _ = socket.recv_fds(self._link, 1, 1)
        inside = socket.socket(fileno=descriptors[0])
        inside.set_inheritable(False)
        return inside

    def cover(self, folder: Path) -> None:
        """Inside, put an empty folder in the place of this one."""
        folder.mkdir(0o700, exist_ok=True)
        self._link.send(bytes(folder))
        if self._link.recv(1) != b"!":
            raise ProbeError(f"cannot hide {folder} from the host: the mount was refused")

    def close(self) -> str:
        """End every process inside. Returns what the holder printed."""
        self._link.close()
        try:
            return self._holder.communicate(timeout=_EXIT_LIMIT)[1]
        except subprocess.TimeoutExpired:
            # All inside are dead, but the kernel keeps the first until the rest are reaped. One
            # whose parent was killed falls to the machine's process 1, which may never do that.
            self._holder.kill()
            return self._holder.communicate()[1]
