// The example of scripts/demo, on Vulkan, and a program's heap.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { built, saveTrace, skein, view } from './programs.js';

skein('record', '-o', 'demo.skein', '--', built('bin/skein-example'));

test('a zone leads to its kernels and along its link', async (t) => {
  await visit(t, await view(t, 'demo.skein'), async (user) => {
    const rows = await user.texts('.label .name');
    for (const name of ['frame', 'filter', 'camera', 'checker'])
      assert.ok(rows.includes(name), name);

    const whole = await user.timeOnScreen();
    await user.search('filter on the GPU');
    await user.press('f');
    assert.ok((await user.timeOnScreen()) < whole);
    assert.match((await user.facts('Event')).source, /main\.cpp:\d+$/);
    assert.equal((await user.facts('Arguments')).frame, '0');
    assert.equal((await user.facts('All of this name')).count, '60');

    await user.click('[aria-label="Arrows"] button:text-is("check")');
    assert.match((await user.facts('Event')).track, /^checker/);
    await user.press('[');
    assert.equal(await user.selected(), 'filter on the GPU');
    await user.click('[aria-label="Arrows"] button:has-text("blur")');
    assert.equal((await user.facts('Event')).category, 'kernel');
    await user.press('[');
    assert.equal(await user.selected(), 'vkQueueSubmit');
  });
});

test('a line of the report leads to its longest event', async (t) => {
  await visit(t, await view(t, 'demo.skein'), async (user, page) => {
    await user.openTab('Report');
    await user.click('article a:text-is("draw scene")');
    assert.equal(await user.selected(), 'draw scene');
    assert.equal((await user.facts('Event')).duration, (await user.facts('All of this name')).max);
    await page.goBack();
    await page.waitForSelector('[aria-label="Report"]');
  });
});

test('the flame graph has a choice of weight, and zooms', async (t) => {
  await visit(t, await view(t, 'demo.skein'), async (user, page) => {
    await user.openTab('Flame graph');
    const box = '.flames button:text-is("filter on the GPU")';
    const widthOf = async (selector) => (await page.locator(selector).boundingBox()).width;
    assert.ok((await widthOf(box)) < (await widthOf('.flames')) - 1);
    await user.click(box);
    assert.equal(await widthOf(box), await widthOf('.flames'));
    assert.ok(!(await user.texts('.flames button')).includes('blur'));
    await page.getByLabel('Weight').selectOption('kernels');
    await user.settle();
    assert.ok((await user.texts('.flames button')).includes('blur'));
  });
});

test('a wait is found by its reason, and its object stays text', async (t) => {
  const object = '<img src=x onerror=alert(1)>';
  const trace = saveTrace('waits.json', [
    { name: 'save', ts: 0, dur: 300 },
    { name: 'disk', cat: 'skein.wait', tid: 2, ts: 50, dur: 200, args: { thread: 1, object } },
  ]);
  await visit(t, await view(t, trace), async (user, page) => {
    await user.search('disk');
    assert.equal(await user.selected(), 'disk');
    assert.equal((await user.facts('Details')).object, object);
    await user.openTab('Flame graph');
    await page.getByLabel('Weight').selectOption('wait');
    await user.settle();
    assert.ok((await user.texts('.flames button')).includes(`[disk: ${object}]`));
  });
});

test('memory shows what is live at its peak, and at a chosen moment', async (t) => {
  const block = (ts, address, bytes) => ({
    name: '[memory]',
    ph: 'i',
    ts,
    args: { 'Device Type': 1, 'Device Id': 0, Addr: address, Bytes: bytes },
  });
  const trace = saveTrace('memory.json', [
    { name: 'load', ts: 0, dur: 300 },
    { name: 'train', ts: 300, dur: 700 },
    block(100, 16, 2048),
    block(400, 32, 1 << 20),
    block(600, 32, -(1 << 20)),
  ]);
  await visit(t, await view(t, trace), async (user) => {
    const live = async () => (await user.rows('[aria-label="Live memory"]')).join('\n');
    await user.openTab('Memory');
    assert.match(await user.text('figure h2'), /peak 1.00 MiB/);
    assert.match(await live(), /^train\|1.00 MiB/m);
    await user.page
      .locator('.chart')
      .first()
      .click({ position: { x: 900, y: 50 } });
    await user.settle();
    assert.match(await live(), /^load\|2.00 KiB/m);
    assert.doesNotMatch(await live(), /train/);
  });
});
