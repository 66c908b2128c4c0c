// The report as one file, with no server.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { visit } from './browser.js';
import { built, saveTrace, scratch, skein } from './programs.js';
import { tensors } from './traces.js';

function exported(trace) {
  skein('export', trace, '-o', 'report.html');
  return pathToFileURL(join(scratch, 'report.html')).href;
}

test('it has the report, its charts and the flame graph', async (t) => {
  const load = '"$0/skein-example-server" | "$0/skein-example-client" --requests 20';
  skein('record', '-o', 'server.skein', '--', 'sh', '-c', load, built('bin'));
  const { summary, gpu_ops: ops } = JSON.parse(skein('report', 'server.skein', '--json'));
  const kernel = ops.find(({ kind }) => kind === 'kernel').name;
  const act = async (user, page) => {
    assert.deepEqual(await user.texts('header nav a'), [
      'Report',
      'Flame graph',
      'Requests',
      'Memory',
    ]);
    assert.ok((await user.text('article')).includes(summary));
    assert.equal(await page.locator('[aria-label="Activity over time"] .area').count(), 2);
    await user.openTab('Flame graph');
    await user.choose('Weight', 'kernels');
    assert.ok((await user.texts('.flames button')).includes(kernel));
    await user.openTab('Requests');
    assert.match(await user.text('main'), /20 requests: p50/);
    const [, latency] = (await user.text('.chips a')).split(/ (.*)/);
    await user.click('.chips a');
    assert.ok((await user.text('[aria-label="Request"]')).includes(`It took ${latency}`));
  };
  await visit(t, exported('server.skein'), act, { offline: true });
});

test('it opens the peak, and what was never freed', async (t) => {
  await visit(t, exported(tensors()), async (user) => {
    const holders = async () => (await user.rows('article')).slice(1);
    await user.openTab('Memory');
    assert.deepEqual(await holders(), ['train|1.00 MiB|1', 'load|2.00 KiB|1']);
    await user.click('button:text-is("End and leaks")');
    assert.deepEqual(await holders(), ['load|2.00 KiB|1']);
  });
});

test('names stay text', async (t) => {
  const name = '</script><script>alert(1)</script><!--<script>';
  await visit(t, exported(saveTrace('marked.json', [{ name, ts: 0, dur: 10 }])), async (user) => {
    assert.ok((await user.rows('article')).some((row) => row.includes(name)));
    await user.openTab('Flame graph');
    assert.ok((await user.texts('.flames button')).includes(name));
  });
});
