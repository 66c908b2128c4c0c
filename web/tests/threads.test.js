// What threads did: their states, stacks and source lines, and who kept whom waiting.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { built, saveTrace, skein, thread, view } from './programs.js';

const wait = (name, ts, dur, args) => ({ name, cat: 'skein.wait', tid: 9, ts, dur, args });

const handOver = saveTrace('waits.json', [
  thread(1, 'main'),
  thread(2, 'loader'),
  thread(3, 'bystander'),
  { name: 'run', ts: 0, dur: 1_000_000 },
  { name: 'decode', tid: 2, ts: 50_000, dur: 550_000 },
  { name: 'tidy', tid: 3, ts: 50_000, dur: 800_000 },
  wait('lock', 100_000, 500_000, { thread: 1, awaited_thread: 2 }),
  wait('preempted', 700_000, 100_000, { thread: 1 }),
]);

test('a thread runs, waits or is runnable, and a wait leads to who ended it', async (t) => {
  await visit(t, await view(t, handOver), async (user, page) => {
    const states = [];
    for (const share of [0.65, 0.3, 0.75]) {
      await page.mouse.move(...(await user.spot('main', share, 8)));
      states.push(await user.text('.tooltip'));
    }
    assert.deepEqual(states, ['running', '500 ms  waiting, lock', '100 ms  runnable, preempted']);

    await user.clickAt(await user.spot('main', 0.3, 8));
    assert.match(await user.text('[aria-label="Arrows"]'), /ended by\s+decode/);
    await user.press('[');
    assert.equal(await user.selected(), 'decode');
    await user.goBack();
    assert.equal(await user.selected(), 'lock');
  });
});

test('the critical path stays lit while the rest is veiled', async (t) => {
  const steps = [
    'name main',
    'begin run',
    'background name bystander,in idle sleep 1900',
    'thread name loader,in decode sleep 1000',
    'sleep 1000',
  ];
  skein('record', '-o', 'path.skein', '--', built('tests/bin/scripted'), ...steps);
  await visit(t, await view(t, 'path.skein'), async (user) => {
    const places = [
      ['main', 0.75],
      ['loader', 0.3],
      ['main', 0.3],
      ['bystander', 0.3],
    ];
    const colours = () =>
      Promise.all(
        places.map(async (at) => String(await user.colourAt(await user.spot(...at, 22)))),
      );
    const before = await colours();
    await user.press('c');
    assert.deepEqual(
      (await colours()).map((colour, i) => colour === before[i]),
      [true, true, false, false],
    );
  });
});

test('tracks are filtered, and found by a search', async (t) => {
  await visit(t, await view(t, handOver), async (user) => {
    await user.fill('Filter tracks', 'LOAD');
    assert.deepEqual(await user.texts('.label.thread .name'), ['loader']);
    await user.press('Escape');
    await user.search('Bystander');
    assert.equal(await user.selected(), 'tidy');
  });
});

test('the object of a wait stays text', async (t) => {
  const object = '<img src=x onerror=alert(1)>';
  const trace = saveTrace('disk.json', [
    { name: 'save', ts: 0, dur: 300 },
    wait('disk', 50, 200, { thread: 1, object }),
  ]);
  await visit(t, await view(t, trace), async (user) => {
    await user.search('disk');
    assert.equal((await user.facts('Details')).object, object);
    await user.openTab('Flame graph');
    await user.choose('Weight', 'wait');
    assert.ok((await user.texts('.flames button')).includes(`[disk: ${object}]`));
  });
});

test('a zone shows its source', async (t) => {
  skein('record', '-o', 'nap.skein', '--', built('tests/bin/scripted'), 'in nap sleep 1');
  await visit(t, await view(t, 'nap.skein'), async (user) => {
    await user.search('nap');
    assert.match(await user.text('[aria-label="Source"] mark'), /SKEIN_ZONE_DYNAMIC\(name\)/);
  });
});

test('an unmodified program has stacks, whose frames open their source', async (t) => {
  skein('record', '-o', 'words.skein', '--', built('bin/skein-example-words'));
  await visit(t, await view(t, 'words.skein'), async (user) => {
    await user.search('index_documents');
    assert.match(await user.text('[aria-label="Stack"]'), /index_documents/);
    await user.press('Escape', '0', 'm');
    await user.click(
      'section:has(> h2:text-is("Off the CPU, as estimated")) a:has-text("lock in add_to_index")',
    );
    const frame = (await user.texts('.frame')).find((text) => text.includes('index_documents'));
    assert.match(frame, /index_documents\S*( int\))? \S*word_index\.cpp:\d+$/);
    assert.match(await user.text('[aria-label="Source"] mark'), /scoped_lock lock/);
    await user.click('.frame button[title*="index_documents"]');
    assert.match(await user.text('[aria-label="Source"] mark'), /add_to_index\(read_document/);
  });
});
