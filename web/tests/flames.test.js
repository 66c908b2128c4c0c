// Flame graphs of a thread or a range, in each shape, and against another run.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { saveTrace, view } from './programs.js';
import { calls } from './traces.js';

const trace = calls();

/** Such as "copy: 300 us", in order of name. */
async function boxes(user) {
  return (await user.flames()).map((box) => box.split(',')[0]).sort();
}

test('it is of one thread, inverted, or of the callers or callees of a function', async (t) => {
  await visit(t, await view(t, trace), async (user) => {
    await user.openTab('Flame graph');
    await user.choose('Thread or queue', { label: 'worker 2' });
    assert.deepEqual(await boxes(user), ['all: 1.00 ms', 'compress: 1.00 ms']);
    await user.choose('Thread or queue', { label: 'main 1' });
    await user.choose('Shape', 'inverted');
    assert.ok((await boxes(user)).includes('copy: 400 us'));

    await user.click('.flames [aria-label="copy"]');
    await user.click('button:text-is("All callers of copy")');
    assert.deepEqual(await boxes(user), [
      'all: 400 us',
      'copy: 400 us',
      'main: 100 us',
      'main: 300 us',
      'parse: 100 us',
      'save: 300 us',
    ]);
    await user.click('.flames [aria-label="save"]');
    await user.click('button:text-is("All callees of save")');
    assert.deepEqual(await boxes(user), ['all: 500 us', 'copy: 300 us', 'save: 500 us']);
  });
});

test('a zone has its children and its own flame graph', async (t) => {
  await visit(t, await view(t, trace), async (user) => {
    await user.search('parse');
    await user.click('.details nav button:text-is("Inside")');
    assert.deepEqual(await user.rows('.details'), ['copy|1|100 us|100 us|100 us']);
    await user.click('.details nav a:text-is("Flame graph")');
    assert.deepEqual(await boxes(user), [
      'all: 400 us',
      'copy: 100 us',
      'main: 400 us',
      'parse: 400 us',
    ]);
    await user.goBack();
    await user.press('m');
    await user.click('a:text-is("Flame graph of this range")');
    assert.ok((await boxes(user)).includes('compress: 400 us'));
  });
});

test('it shows what has grown since another run', async (t) => {
  await visit(t, await view(t, trace, '--base', calls('base.json', 100)), async (user) => {
    await user.openTab('Flame graph');
    assert.ok(
      (await user.flames()).includes('parse: 400 us, 20.0%; 300 us more than the 100 us before'),
    );
    assert.deepEqual((await user.texts('.flames .grown')).sort(), ['all', 'main', 'parse']);
  });
});

test('a long name loses its middle, and keeps the end at which it differs', async (t) => {
  const name = (ending) => `void kernel<${'cutlass::Shape, '.repeat(40)}${ending}>`;
  const long = saveTrace('long.json', [
    { name: name('float'), ts: 0, dur: 10 },
    { name: name('half'), ts: 10, dur: 10 },
  ]);
  await visit(t, await view(t, long), async (user) => {
    const ends = (texts) => texts.flatMap((text) => /^void ke.*….* (\w+)>$/.exec(text)?.[1] ?? []);
    await user.search('half');
    assert.deepEqual(ends([await user.text('.details h2')]), ['half']);
    await user.openTab('Report');
    assert.deepEqual(new Set(ends(await user.texts('td.name'))), new Set(['float', 'half']));
    await user.openTab('Flame graph');
    assert.deepEqual(ends(await user.texts('.flames button')).sort(), ['float', 'half']);
  });
});

test('it lists what is gone since another run', async (t) => {
  const [kept, gone] = [
    { name: 'kept', ts: 0, dur: 100 },
    { name: 'gone', ts: 100, dur: 900 },
  ];
  const address = await view(
    t,
    saveTrace('new.json', [kept]),
    '--base',
    saveTrace('old.json', [kept, gone]),
  );
  await visit(t, address, async (user) => {
    await user.openTab('Flame graph');
    assert.match(await user.text('.chips'), /Gone since the base: gone \(900 us\)/);
  });
});
