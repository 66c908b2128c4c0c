// The example inference server under load, on PoCL.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { visit } from './browser.js';
import { built, rowsOf, scratch, skein, view } from './programs.js';
import { requests } from './traces.js';

const load = '"$0/skein-example-server" | "$0/skein-example-client" --requests 100';
skein('record', '-o', 'server.skein', '--', 'sh', '-c', load, built('bin'));

function requestWithMates() {
  const query = `select number from requests join batch_members m on request_id = requests.id
    join batches on batches.id = m.batch_id where members > 1 limit 1`;
  return String(rowsOf('server.skein', query)[0].number);
}

test('the charts lead to a request, and that to its mates and kernels', async (t) => {
  await visit(t, await view(t, 'server.skein'), async (user, page) => {
    await user.openTab('Requests');
    await user.choose('Model', { label: 'sentiment' });
    assert.match(await user.text('[aria-label="Requests"]'), /100 requests: p50/);

    await user.click('[aria-label="Latency histogram"] rect.mark >> nth=-1');
    assert.match(await user.text('.chips b'), /^The slowest of \d+ requests? from/);
    await user.click('.chips a');
    const story = '[aria-label="Request"]';
    assert.ok((await user.text(story)).includes('sentiment'));
    assert.ok((await page.locator(`${story} td.bar span`).count()) >= 6);

    // Which requests shared a batch, and which tables a story has, differ from run to run.
    const table = (title) => `${story} h2:text-is("${title}") + .table`;
    const open = async (id) => {
      await page.getByPlaceholder('Open a request by its id').fill(id);
      await user.press('Enter');
    };
    await open(requestWithMates());
    const before = page.url();
    await user.click(`${table('Its batches')} td.list a`);
    assert.notEqual(page.url(), before);

    await open('planted');
    assert.match(await user.text(story), /planted/);
    await user.click(`${table('GPU work of its batches')} tr:has(td:text-is("kernel")) td.name a`);
    assert.equal((await user.facts('Event')).category, 'kernel');
  });
});

test('the report leads to a slow request, and its waterfall to the timeline', async (t) => {
  await visit(t, await view(t, 'server.skein'), async (user) => {
    await user.openTab('Report');
    await user.click('h2:text-is("Slowest requests") + .table a');
    await user.click('h2:text-is("Waterfall") + .table a');
    assert.equal((await user.facts('Event')).category, 'request');
  });
});

test('a cut file is flagged', async (t) => {
  const whole = readFileSync(join(scratch, 'server.skein'));
  writeFileSync(join(scratch, 'cut.skein'), whole.subarray(0, whole.length - 10));
  await visit(t, await view(t, 'cut.skein'), async (user) => {
    assert.match(await user.text('header .findings'), /^⚠ \w+/);
  });
});

test('a request on the timeline leads to its story', async (t) => {
  await visit(t, await view(t, 'server.skein'), async (user, page) => {
    await user.search('sentiment');
    const { request } = await user.facts('Event');
    const { latency } = await user.facts('Details');
    await user.click(`.details a:text-is("${request}")`);
    assert.ok((await user.text('[aria-label="Request"]')).includes(`It took ${latency}`));
    assert.equal(await page.locator('option:checked').textContent(), 'sentiment');
  });
});

test('a request opens with its own model, and a dot opens its own request', async (t) => {
  const crowded = Array.from({ length: 100 }, (_, i) => 500 + i);
  const trace = requests({ bert: [100, 200], whisper: [...crowded, 90_000] });
  await visit(t, await view(t, trace), async (user, page) => {
    await user.openTab('Requests');
    await user.fill('Open a request by its id', 'whisper-100');
    await user.press('Enter');
    assert.equal(await page.locator('option:checked').textContent(), 'whisper');
    assert.match(await user.text('[aria-label="Requests"]'), /101 requests: p50/);
    for (const dot of [10, 11, 60]) {
      const { x, y, width, height } = await page.locator('circle').nth(dot).boundingBox();
      await user.clickAt([x + width / 2, y + height / 2]);
      assert.match(
        await user.text('[aria-label="Request"]'),
        new RegExp(`It took ${500 + dot} us`),
      );
    }
    await user.tabTo('[aria-label="Latency over time"]');
    await user.press('ArrowRight', 'ArrowRight', 'ArrowLeft', 'Enter');
    assert.match(await user.text('[aria-label="Request"]'), /It took 561 us/);
  });
});

test('a generating request shows each token, and its steps lead to the timeline', async (t) => {
  skein('record', '-o', 'tokens.skein', '--', built('bench/bin/workload-tokens'), '3', '20');
  await visit(t, await view(t, 'tokens.skein'), async (user, page) => {
    await user.openTab('Requests');
    await user.fill('Open a request by its id', '1');
    await user.press('Enter');
    const count = (style) => page.locator(`[aria-label="Tokens"] rect.${style}`).count();
    assert.deepEqual(
      await Promise.all(['token', 'prefill', 'shared', 'decode'].map(count)),
      [20, 1, 2, 17],
    );
    await page.locator('[aria-label="Tokens"] rect.shared').first().dispatchEvent('click');
    await user.settle();
    assert.equal(await user.text('output.rank'), '2 of 22');

    await user.goBack();
    await user.tabTo('[aria-label="Tokens"]');
    await user.press('ArrowRight');
    assert.match(await user.text('figure [aria-live]'), /^Token 2, after/);
    await user.press('End', 'Enter');
    assert.equal(await user.text('output.rank'), '20 of 22');
  });
});
