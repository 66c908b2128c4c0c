// The example of scripts/demo, on Vulkan.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { built, skein, view } from './programs.js';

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
    // If a frame was slow, an earlier table has that name too, and leads into that frame.
    const zones = 'article table:has(th:has-text("self")):has(th:has-text("p99"))';
    await user.click(`${zones} a:text-is("draw scene")`);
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
    await user.choose('Weight', 'kernels');
    assert.ok((await user.texts('.flames button')).includes('blur'));
  });
});

test("the GPU's rows are on a small screen from the start", async (t) => {
  await visit(t, await view(t, 'demo.skein'), async (user, page) => {
    const screen = await page.locator('.scroller').boundingBox();
    const queue = await page.locator('.label.queue').first().boundingBox();
    assert.ok(queue.y + 20 <= screen.y + screen.height);
  });
});
