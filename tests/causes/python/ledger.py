"""Commits each row to SQLite by itself. The fix commits once."""

import sqlite3

from ordinary import FIXED, handle_batches, start_housekeeping


def save_entry(database, entry):
    database.execute("insert into entries values (?)", [entry])
    if not FIXED:
        database.commit()


def main():
    start_housekeeping()
    database = sqlite3.connect("ledger.db")
    database.execute("pragma journal_mode = wal")
    database.execute("pragma synchronous = full")
    database.execute("create table if not exists entries (amount)")
    for entry in range(6000):
        if entry % 10 == 0:
            handle_batches(1)
        save_entry(database, entry)
    database.commit()


main()
