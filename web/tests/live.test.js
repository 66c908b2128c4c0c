// A trace that is still being recorded.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { built, start, view } from './programs.js';

test('the timeline follows until the user selects, and notices the end', async (t) => {
  const program = [
    built('tests/bin/scripted'),
    'name early',
    'zones first 3',
    'say ready',
    'listen',
  ];
  const { child } = await start(t, ['record', '-o', 'live.skein', '--', ...program]);
  await visit(t, await view(t, 'live.skein'), async (user, page) => {
    const follow = page.getByLabel('Follow');
    assert.equal(await user.text('.recording'), 'recording');
    assert.ok(await follow.isChecked());

    const before = await user.timeOnScreen();
    child.stdin.write('sleep 500\nin second sleep 500\nframe\n');
    await page.waitForSelector('.label.frames');
    await user.settle();
    assert.ok((await user.timeOnScreen()) > before);

    await user.search('second');
    assert.equal(await user.selected(), 'second');
    assert.ok(!(await follow.isChecked()));
    child.stdin.end();
    await page.waitForSelector('.recording', { state: 'detached' });
  });
});
