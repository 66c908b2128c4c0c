"""Asks a slow server, whose port is in SERVER_PORT, for each user. The fix asks for all at once."""

import os
import socket

from ordinary import FIXED, handle_batches, start_housekeeping


def fetch_profiles(server, users):
    server.write(f"{users}\n")
    server.flush()
    return server.readline()


def main():
    start_housekeeping()
    address = ("127.0.0.1", int(os.environ["SERVER_PORT"]))
    server = socket.create_connection(address).makefile("rw")
    if FIXED:
        fetch_profiles(server, list(range(60)))
    for user in range(60):
        if not FIXED:
            fetch_profiles(server, [user])
        handle_batches(13)


main()
