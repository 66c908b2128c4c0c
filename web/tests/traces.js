// Small traces in which the answer is known. Times are microseconds.
import { saveFile, saveTrace, thread } from './programs.js';

/** 7,200 frames of 16 ms, of which the 5,001st takes 50 ms to load a texture. */
export function gameLoop() {
  const events = [thread(1, 'main')];
  const frame = (ts) => events.push({ name: 'frame', cat: 'skein.mark.frame', ph: 'i', ts });
  let ts = 0;
  for (let number = 0; number < 7200; ++number) {
    const stall = number === 5000 ? 34_000 : 0;
    frame(ts);
    events.push({ name: 'update', ts, dur: 5000 + stall + (number % 7) });
    if (stall) events.push({ name: 'load', ts: ts + 1000, dur: stall, args: { path: 'Boss.PNG' } });
    events.push({ name: 'render', ts: ts + 6000 + stall, dur: 8000 });
    ts += 16_000 + stall;
  }
  frame(ts);
  return saveTrace('game.json', events);
}

/** `main` calls `parse` and `save`, both of which call `copy`. Another thread compresses. */
export function calls(name = 'calls.json', parsing = 400) {
  return saveTrace(name, [
    thread(1, 'main'),
    thread(2, 'worker'),
    { name: 'main', ts: 0, dur: parsing + 600 },
    { name: 'save', ts: 0, dur: 500 },
    { name: 'copy', ts: 100, dur: 300 },
    { name: 'parse', ts: 600, dur: parsing },
    { name: 'copy', ts: 600, dur: 100 },
    { name: 'compress', tid: 2, ts: 0, dur: 1000 },
  ]);
}

/** `load` keeps 2 KiB, and `train` has a mebibyte for a while. */
export function tensors() {
  const block = (ts, address, bytes) => ({
    name: '[memory]',
    ph: 'i',
    ts,
    args: { 'Device Type': 1, 'Device Id': 0, Addr: address, Bytes: bytes },
  });
  return saveTrace('memory.json', [
    { name: 'load', ts: 0, dur: 300 },
    { name: 'train', ts: 300, dur: 700 },
    block(100, 16, 2048),
    block(400, 32, 1 << 20),
    block(600, 32, -(1 << 20)),
  ]);
}

/** One request for each latency, a millisecond apart, as a log of Triton's. */
export function requests(latenciesByModel) {
  const entries = Object.entries(latenciesByModel)
    .flatMap(([model, latencies]) => latencies.map((latency, i) => ({ model, latency, i })))
    .flatMap(({ model, latency, i }, place) => [
      { id: place + 1, model_name: model, model_version: 1, request_id: `${model}-${i}` },
      {
        id: place + 1,
        timestamps: [
          { name: 'REQUEST_START', ns: 1e9 + i * 1e6 },
          { name: 'REQUEST_END', ns: 1e9 + i * 1e6 + latency * 1000 },
        ],
      },
    ]);
  return saveFile('triton.json', JSON.stringify(entries));
}
