// The report as one file, with no server.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { visit } from './browser.js';
import { built, saveTrace, scratch, skein } from './programs.js';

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
    await page.getByLabel('Weight').selectOption('kernels');
    await user.settle();
    assert.ok((await user.texts('.flames button')).includes(kernel));
    await user.openTab('Requests');
    assert.match(await user.text('main'), /20 requests: p50/);
  };
  await visit(t, exported('server.skein'), act, { offline: true });
});

test('names stay text', async (t) => {
  const name = '</script><script>alert(1)</script><!--<script>';
  await visit(t, exported(saveTrace('marked.json', [{ name, ts: 0, dur: 10 }])), async (user) => {
    assert.ok((await user.rows('article')).some((row) => row.includes(name)));
    await user.openTab('Flame graph');
    assert.ok((await user.texts('.flames button')).includes(name));
  });
});
