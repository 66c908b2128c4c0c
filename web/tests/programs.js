// Runs the built programs in a scratch folder, which is also their cache.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const built = (path) => join(process.env.SKEIN_BUILD_DIR, path);
export const scratch = mkdtempSync(join(tmpdir(), 'skein-web-'));

const children = [];
process.on('exit', () => {
  for (const child of children) child.kill();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

const options = {
  cwd: scratch,
  // The GPU drivers leak.
  env: {
    ...process.env,
    XDG_CACHE_HOME: scratch,
    SKEIN_CACHE_HOME: scratch,
    LSAN_OPTIONS: 'detect_leaks=0',
  },
};

/** What it prints. It throws unless it succeeds. */
export function skein(...words) {
  return execFileSync(built('bin/skein'), words, { ...options, encoding: 'utf8', stdio: 'pipe' });
}

/** Leaves it running until the test ends, and waits for its first line. */
export async function start(t, words, variables = {}) {
  const child = spawn(built('bin/skein'), words, {
    ...options,
    env: { ...options.env, ...variables },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  children.push(child);
  t.after(() => child.kill());
  const lines = createInterface(child.stdout);
  const [line] = await Promise.race([once(lines, 'line'), once(lines, 'close')]);
  if (line === undefined) throw new Error(`skein ${words.join(' ')} printed nothing`);
  return { child, line };
}

/** The address that `skein view` prints. */
export async function view(t, ...words) {
  return (await start(t, ['view', '--no-open', ...words])).line;
}

export function saveFile(name, text) {
  writeFileSync(join(scratch, name), text);
  return name;
}

/** The rows of a query, as objects. */
export function rowsOf(trace, query) {
  return JSON.parse(skein('sql', trace, '--json', '-q', query));
}

/** Saves Chrome JSON, in which times are microseconds. */
export function saveTrace(name, events) {
  const traceEvents = events.map((event) => ({ ph: 'X', pid: 1, tid: 1, ...event }));
  return saveFile(name, JSON.stringify({ traceEvents }));
}

/** Chrome JSON's way to name a thread. */
export function thread(tid, name) {
  return { ph: 'M', name: 'thread_name', tid, args: { name } };
}
