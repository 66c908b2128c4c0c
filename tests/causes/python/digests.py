"""A background thread holds the GIL that the main one needs after each digest. The fix is a process."""

import hashlib
import multiprocessing
import threading

from ordinary import FIXED, handle_batches, start_housekeeping


def refresh_statistics():
    while True:
        handle_batches(10)


def main():
    worker = multiprocessing.get_context("fork").Process if FIXED else threading.Thread
    worker(target=refresh_statistics, daemon=True).start()
    start_housekeeping()
    block = bytes(400_000)
    for _ in range(120):
        sign_with_md5(block * 3)
        sign_with_sha512(block * 3)
        sign_with_blake2(block * 3)
        sign_with_sha3(block * 2)


def sign_with_md5(block):
    return hashlib.md5(block).digest()


def sign_with_sha512(block):
    return hashlib.sha512(block).digest()


def sign_with_blake2(block):
    return hashlib.blake2b(block).digest()


def sign_with_sha3(block):
    return hashlib.sha3_256(block).digest()


main()
