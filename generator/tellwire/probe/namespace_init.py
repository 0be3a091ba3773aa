"""Process 1 of a sandbox: hands out sockets on its loopback until standard input closes.

When it exits, the kernel ends every other process in the sandbox.
"""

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
        while parent.recv(1):
            with socket.socket() as inside:
                socket.send_fds(parent, [b"!"], [inside.fileno()])


if __name__ == "__main__":
    main()
