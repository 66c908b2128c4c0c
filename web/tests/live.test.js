// A trace that is still being recorded.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { built, start, view } from './programs.js';

/** Calls back with a user, and with the input on which the program takes more steps. */
function whileRecording(name, steps, act) {
  test(name, async (t) => {
    const trace = `${name.replace(/\W+/g, '-')}.skein`;
    const program = [built('tests/bin/scripted'), ...steps, 'say ready', 'listen'];
    const { child } = await start(t, ['record', '--no-sample', '-o', trace, '--', ...program]);
    await visit(t, await view(t, trace), (user, page) => act(user, page, child.stdin));
  });
}

whileRecording(
  'the timeline follows until the user selects, and notices the end',
  ['name early', 'zones first 3'],
  async (user, page, program) => {
    const follow = page.getByLabel('Follow');
    assert.equal(await user.text('.recording'), 'recording');
    assert.ok(await follow.isChecked());

    const before = await user.timeOnScreen();
    program.write('sleep 500\nin second sleep 500\nframe\n');
    await page.waitForSelector('.label.frames');
    await user.settle();
    assert.ok((await user.timeOnScreen()) > before);
    await page.waitForURL(/time=.*follow=1|follow=1.*time=/);

    await user.search('second');
    assert.equal(await user.selected(), 'second');
    assert.ok(!(await follow.isChecked()));
    program.end();
    await page.waitForSelector('.recording', { state: 'detached' });
  },
);

whileRecording(
  'the panel keeps up with its selection',
  ['begin job'],
  async (user, page, program) => {
    await user.search('job');
    assert.match((await user.facts('Event')).duration, /unfinished/);
    program.write('end job\nzones job 4\n');
    await page.waitForSelector('output.rank:text-is("1 of 5")');
    await user.settle();
    assert.doesNotMatch((await user.facts('Event')).duration, /unfinished/);
  },
);

whileRecording(
  'the panel catches up with what was recorded while it waited for an answer',
  ['zones job 1'],
  async (user, page, program) => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const held = new Promise((resolve) => {
      page.route(/instances/, async (route) => {
        const response = await route.fetch();
        resolve();
        await released;
        await route.fulfill({ response });
      });
    });
    const searched = user.search('job');
    await held;
    program.end('zones job 4\n');
    await page.waitForSelector('.recording', { state: 'detached' });
    release();
    await searched;
    await page.waitForSelector('output.rank:text-is("1 of 5")');
  },
);

whileRecording(
  'the selection stays when its start moves a little',
  ['zones job 1', 'sleep 50', 'zones job 1'],
  async (user, page, program) => {
    // As if the clock had been less well known then.
    await page.route(
      /search/,
      async (route) => {
        const event = await (await route.fetch()).json();
        await route.fulfill({ json: { ...event, start: event.start + 100 } });
      },
      { times: 1 },
    );
    await user.search('job');
    program.write('zones job 1\n');
    await page.waitForSelector('output.rank:has-text("of 3")');
    assert.equal(await user.text('output.rank'), '1 of 3');
  },
);

whileRecording(
  'a click in the flame graph means the box that was drawn',
  ['in middle sleep 100', 'in zebra sleep 100'],
  async (user, page, program) => {
    await user.openTab('Flame graph');
    await user.choose('Weight', 'zones');
    program.write('in aardvark sleep 900\n');
    program.end();
    await page.waitForSelector('.recording', { state: 'detached' });
    await user.click('.flames [aria-label="zebra"]');
    assert.match(await user.text('.sheet .status'), /^zebra: /);
    assert.ok(!(await user.texts('.flames button')).includes('aardvark'));
    await user.click('header button:text-is("Update")');
    await user.click('.flames [aria-label="all"]');
    assert.ok((await user.texts('.flames button')).includes('aardvark'));
  },
);

whileRecording(
  'a range stays as it was sorted',
  ['in a sleep 9', 'in b sleep 30', 'sleep 300'],
  async (user, page, program) => {
    const names = async () =>
      (await user.rows('.details section:first-child')).map((row) => row[0]);
    await user.press('m');
    assert.ok(!(await page.getByLabel('Follow').isChecked()));
    await user.click('[aria-label="Sort by name"]');
    assert.deepEqual(await names(), ['a', 'b']);
    program.write('frame\n');
    await page.waitForSelector('.label.frames');
    await user.settle();
    assert.deepEqual(await names(), ['a', 'b']);
  },
);
