"""Compiles the same rules for each event. The fix compiles them once."""

from ordinary import FIXED, handle_batches, start_housekeeping

SOURCE = "\n".join(
    f"if event == {i}: label = [{i}, event * 2 + {i}]" for i in range(300)
)
RULES = compile(SOURCE, "<rules>", "exec")


def apply_rules(event):
    rules = RULES if FIXED else compile(SOURCE, "<rules>", "exec")
    exec(rules, {"event": event})  # noqa: S102


def main():
    start_housekeeping()
    for event in range(400):
        apply_rules(event)
        handle_batches(2)


main()
