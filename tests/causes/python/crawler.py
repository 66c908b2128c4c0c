"""A coroutine calls time.sleep, which stops the whole loop. The fix awaits asyncio.sleep."""

import asyncio
import time

from ordinary import FIXED, handle_batches, start_housekeeping


async def back_off():
    if FIXED:
        await asyncio.sleep(0.012)
    else:
        time.sleep(0.012)  # noqa: ASYNC251


async def crawl_site():
    for _ in range(10):
        await back_off()
        handle_batches(8)
        await asyncio.sleep(0)


async def main():
    start_housekeeping()
    await asyncio.gather(*(crawl_site() for _ in range(10)))


asyncio.run(main())
