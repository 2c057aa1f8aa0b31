"""acpc_bot.py PLAYERS PORT: as acpc_bot.c, in plain Python."""

import socket
import sys

players, port = map(int, sys.argv[1:])
dealer = socket.create_connection(("127.0.0.1", port))
dealer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
dealer.sendall(b"VERSION:2.0.0\r\n")
for line in dealer.makefile("rb"):
    _, position, _, betting, _ = line.split(b":")
    *earlier, street = betting.split(b"/")
    first = 0 if earlier else 1 if players == 2 else 2
    if len(street) < players and (first + len(street)) % players == int(position):
        dealer.sendall(line[:-2] + b":c\r\n")
