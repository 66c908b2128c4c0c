"""Copies its settings deeply for each request, so the time is in a library. The fix shares them."""

import copy

from ordinary import FIXED, handle_batches, start_housekeeping

SETTINGS = {
    f"group{i}": {"limits": list(range(20)), "name": str(i)} for i in range(900)
}


def settings_for(request):
    settings = dict(SETTINGS) if FIXED else copy.deepcopy(SETTINGS)
    settings["request"] = request
    return settings


def main():
    start_housekeeping()
    for request in range(300):
        settings_for(request)
        handle_batches(2)


main()
