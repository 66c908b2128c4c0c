// What holds memory: at the peak, at a chosen moment, and at the end.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { built, skein, view } from './programs.js';
import { tensors } from './traces.js';

const live = '[aria-label="Live memory"]';

test('it is stacked by zone, and opens at its peak', async (t) => {
  await visit(t, await view(t, tensors()), async (user, page) => {
    const rows = async () => (await user.rows(live)).join('\n');
    await user.openTab('Memory');
    assert.match(await user.text('[aria-label="Pool"]'), /peak 1.00 MiB/);
    assert.deepEqual((await user.texts('figcaption .key')).sort(), ['load', 'train']);
    assert.match(await rows(), /^train\|1.00 MiB/m);

    const { x, y, width } = await page.locator('.chart').boundingBox();
    await user.clickAt([x + 0.8 * width, y + 50]);
    assert.match(await rows(), /^load\|2.00 KiB/m);
    assert.doesNotMatch(await rows(), /train/);
    await user.click('button:text-is("Peak")');
    assert.match(await rows(), /^train\|1.00 MiB/m);
  });
});

test('a heap is stacked by function, and its end shows the leaks', async (t) => {
  skein('record', '--heap', '-o', 'heap.skein', '--', built('bench/bin/workload-heap'), '20000');
  const { memory_pools: pools } = JSON.parse(skein('report', 'heap.skein', '--json'));
  await visit(t, await view(t, 'heap.skein'), async (user, page) => {
    await user.openTab('Memory');
    assert.ok((await user.texts('figcaption .key')).some((key) => key.includes('descend<0>')));
    await page.getByLabel('Moment').focus();
    await user.press('End');
    assert.match(await user.text(`${live} h2`), /^Leaked/);
    const leaked = page.locator(`${live} td.figure`).first();
    assert.equal(
      parseInt((await leaked.getAttribute('title')).replaceAll(',', '')),
      pools[0].leaked_bytes,
    );
    assert.match((await user.rows(live)).join('\n'), /descend<0>/);

    await user.openTab('Flame graph');
    await user.choose('Weight', 'leaked');
    assert.ok((await user.flames()).some((box) => box.includes('descend<0>')));
  });
});
