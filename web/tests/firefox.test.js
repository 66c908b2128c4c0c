// The main paths, in Firefox.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { view } from './programs.js';
import { gameLoop, requests, tensors } from './traces.js';

function inFirefox(name, trace, act) {
  test(name, async (t) => visit(t, await view(t, trace), act, { browser: 'firefox' }));
}

inFirefox('the slow frame, its cause, a range and a query', gameLoop(), async (user, page) => {
  assert.ok((await user.redPlacesIn('canvas.overview')).length > 0);
  await user.press('b');
  await user.click('.details td a');
  assert.equal(await user.selected(), 'load');
  await user.drag(await user.spot('main', 0.1), await user.spot('main', 0.9));
  assert.ok((await user.rows('.details')).some((row) => row.startsWith('load|1|34.0 ms')));
  await user.click('a:text-is("Flame graph of this range")');
  assert.ok((await user.texts('.flames button')).includes('load'));
  await user.goBack();
  await user.search('render');
  assert.equal(await user.selected(), 'render');

  await user.press('2');
  assert.match(await user.text('article'), /7,200/);
  await user.press('6');
  await page.getByLabel('Query').fill('select count(*) from zones');
  await user.press('Control+Enter');
  assert.deepEqual(await user.rows('.result'), ['14401']);
});

inFirefox('the peak of memory', tensors(), async (user) => {
  await user.openTab('Memory');
  assert.match((await user.rows('[aria-label="Live memory"]')).join('\n'), /^train\|1.00 MiB/m);
});

inFirefox('a slow request', requests({ bert: [100, 900, 100] }), async (user, page) => {
  await user.openTab('Requests');
  const { x, y, width, height } = await page.locator('circle').nth(1).boundingBox();
  await user.clickAt([x + width / 2, y + height / 2]);
  assert.match(await user.text('[aria-label="Request"]'), /It took 900 us/);
});
