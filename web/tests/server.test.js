// Who gets an answer from `skein view`, and what it keeps on disk.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { saveTrace, scratch, skein, start, view } from './programs.js';

const trace = saveTrace('t.json', [{ name: 'secret', ts: 0, dur: 5 }]);

/** Unlike fetch, this sends the path and the headers as they are given. */
async function get(address, path, headers = {}) {
  const { hostname, port } = new URL(address);
  const sent = request({ hostname, port, path, headers, agent: false }).end();
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function longestAt(address) {
  return (await (await fetch(`${address}longest`)).json()).name;
}

test('it listens on loopback alone, and not on a port that is taken', async (t) => {
  const port = Number(new URL(await view(t, trace)).port);
  const ending = `:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const listeners = ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(fs.existsSync)
    .flatMap((table) => fs.readFileSync(table, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, , state]) => local?.endsWith(ending) && state === '0A');
  assert.deepEqual(
    listeners.map(([, local]) => local),
    [`0100007F${ending}`],
  );
  assert.throws(() => skein('view', trace, '--port', String(port)), /give --port another/);
});

test('it needs the token, which is new each time', async (t) => {
  const [address, other] = [await view(t, trace), await view(t, trace)];
  const token = new URL(address).pathname;
  assert.match(token, /^\/[0-9a-f]{32}\/$/);
  assert.match((await get(address, `${token}report`)).body, /secret/);
  for (const path of ['/', '/report', `${token.slice(0, -2)}/report`, new URL(other).pathname]) {
    const { status, body } = await get(address, path);
    assert.deepEqual([status, body.includes('secret')], [403, false], path);
  }
});

test('it answers as localhost on any port, and as nothing else', async (t) => {
  const address = await view(t, trace);
  const statusAs = async (host) => (await get(address, new URL(address).pathname, { host })).status;
  for (const host of ['localhost:9', '127.0.0.1', '[::1]:8400'])
    assert.equal(await statusAs(host), 200, host);
  for (const host of ['example.test', 'localhost.example.test:80', '127.0.0.1.example.test'])
    assert.equal(await statusAs(host), 403, host);
});

test('it serves no file', async (t) => {
  const address = await view(t, trace);
  for (const path of [trace, `../${trace}`, `%2e%2e/${trace}`, scratch, 'a'.repeat(5000)]) {
    const { status } = await get(address, new URL(address).pathname + path);
    assert.equal(status, 404, path);
  }
});

test('the address on the command line of a browser works once', async (t) => {
  const opened = join(scratch, 'opened');
  const script = `#!/bin/sh\nprintf %s "$1" > ${opened}.part; mv ${opened}.part ${opened}`;
  fs.writeFileSync(join(scratch, 'xdg-open'), script, { mode: 0o755 });
  const desktop = { DISPLAY: 'none', PATH: `${scratch}:${process.env.PATH}` };
  const { line: address } = await start(t, ['view', trace], desktop);
  while (!fs.existsSync(opened)) await sleep(20);
  const invitation = new URL(fs.readFileSync(opened, 'utf8')).pathname;
  assert.equal((await get(address, invitation)).headers.location, new URL(address).pathname);
  assert.equal((await get(address, invitation)).status, 403);
});

test('an index is kept, and made anew if it is damaged or the trace changes', async (t) => {
  const folder = join(scratch, 'skein/index');
  const indexes = () => fs.readdirSync(folder).map((name) => join(folder, name));
  fs.rmSync(folder, { recursive: true, force: true });
  const path = saveTrace('cached.json', [{ name: 'old', ts: 0, dur: 5 }]);
  await view(t, path);
  const inodes = () => indexes().map((part) => fs.statSync(part).ino);
  const first = inodes();
  assert.equal(fs.statSync(folder).mode & 0o777, 0o700);

  assert.equal(await longestAt(await view(t, path)), 'old');
  assert.deepEqual(inodes(), first);
  for (const part of indexes()) fs.writeFileSync(part, 'damage', { flag: 'r+' });
  assert.equal(await longestAt(await view(t, path)), 'old');

  saveTrace(path, [{ name: 'new', ts: 0, dur: 5 }]);
  assert.equal(await longestAt(await view(t, path, '--no-cache')), 'new');
  assert.equal(indexes().length, first.length);
  assert.equal(await longestAt(await view(t, path)), 'new');
});
