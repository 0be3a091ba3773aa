"""Process 1 of a sandbox. On request it hands out a socket on its loopback, or covers a folder.

When standard input closes it exits, and the kernel ends every other process in the sandbox.
"""

import ctypes
import fcntl
import signal
import socket
import struct

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def main() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # reaps the orphans that it inherits
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    with socket.socket(fileno=0) as parent:
        parent.send(b"!")
        while request := parent.recv(4096):
            if request.startswith(b"/"):
                failed = ctypes.CDLL(None).mount(b"tmpfs", request, b"tmpfs", 0, b"mode=0700")
                parent.send(b"-" if failed else b"!")
            else:
                with socket.socket() as inside:
                    socket.send_fds(parent, [b"!"], [inside.fileno()])


if __name__ == "__main__":
    main()
