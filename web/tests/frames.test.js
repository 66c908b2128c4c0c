// One slow frame among 7,200, and the ways to it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { skein, view } from './programs.js';
import { gameLoop } from './traces.js';

const trace = gameLoop();
const slowPlace = 0.69;

function inGame(name, act, settings) {
  test(name, async (t) => visit(t, await view(t, trace), act, settings));
}

for (const colorScheme of ['light', 'dark']) {
  inGame(
    `the overview and the bars show the slow frame and no other, in ${colorScheme}`,
    async (user) => {
      for (const canvas of ['canvas.overview', 'canvas.bars']) {
        const places = await user.redPlacesIn(canvas);
        assert.ok(places.length >= 2, canvas);
        for (const place of places) assert.ok(Math.abs(place - slowPlace) < 0.01, canvas);
      }
    },
    { colorScheme },
  );
}

inGame('a click on its bar says what made it slow, and leads to that', async (user, page) => {
  const [place] = await user.redPlacesIn('canvas.bars');
  const { x, y, width, height } = await page.locator('canvas.bars').boundingBox();
  await user.clickAt([x + place * width + 3, y + height / 2]);
  assert.equal(
    await user.text('.details li'),
    'It took 50.0 ms, and a typical one 16.0 ms. Show that one',
  );
  assert.deepEqual(await user.rows('.details'), ['load|34.0 ms|0 ns|34.0 ms']);
  assert.equal(await user.text('output.rank'), '5,001 of 7,200');
  assert.ok((await user.timeOnScreen()) < 200e6);
  assert.ok((await user.redPlacesIn('canvas.bars')).length > 100);

  await user.click('.details td a');
  assert.deepEqual(await user.facts('Arguments'), { path: 'Boss.PNG' });
  await user.goBack();
  await user.goBack();
  assert.ok((await user.timeOnScreen()) > 100e9);
});

inGame('every view counts the same frames', async (user) => {
  assert.match(await user.text('.series .note'), /^7,200 in all, typically 16.0 ms/);
  await user.press('m');
  assert.ok((await user.rows('.details')).some((row) => row.startsWith('frame|7,200|')));
  await user.openTab('Report');
  const figures = (await user.text('article')).match(/\b7,?(199|200|201)\b/g);
  assert.deepEqual([...new Set(figures)], ['7,200']);
  assert.equal(JSON.parse(skein('report', trace, '--json')).steps[0].count, 7200);
});

inGame('a name has a histogram, a list by length, and a next and previous', async (user, page) => {
  const rank = () => user.text('output.rank');
  await user.search('update');
  await user.press('n', 'n', 'n', 'p');
  assert.equal(await rank(), '3 of 7,200');
  await user.click('[aria-label="Next of this name"]');
  assert.equal(await rank(), '4 of 7,200');

  await user.click('.details nav button:text-is("All of this name")');
  const bins = page.locator('[aria-label="Histogram of durations"] rect title');
  assert.match(
    (await bins.allTextContents()).join(),
    /^7,199 events of about 5.0\d ms,1 event of about 39.0 ms$/,
  );
  await user.click('.instances button');
  assert.equal(await rank(), '5,001 of 7,200');
  await user.choose('Order', 'shortest');
  assert.equal(
    await page.locator('.instances button').first().getAttribute('title'),
    '5,000,000 ns',
  );
});

inGame('a search finds an argument in any case, and marks it among merged boxes', async (user) => {
  const colours = async () => {
    const [x, y] = await user.spot('main', slowPlace);
    const all = new Set();
    for (let i = -8; i <= 8; ++i) all.add(String(await user.colourAt([x + i, y])));
    return [...all].filter((colour) => colour.endsWith(',255'));
  };
  await user.fill('Search', 'no such thing');
  const plain = await colours();
  await user.fill('Search', 'UPDATE');
  assert.ok((await colours()).some((colour) => !plain.includes(colour)));

  await user.press('Escape');
  await user.search('boss.png');
  assert.equal(await user.selected(), 'load');
  assert.match(await user.text('[aria-label="Parents"]'), /update/);
});

inGame('the keyboard alone gets from the overview to the cause', async (user) => {
  await user.press('b');
  await user.tabTo('.details td a');
  await user.press('Enter');
  assert.equal(await user.selected(), 'load');
  await user.tabTo('.details nav a');
  await user.press('Enter');
  await user.tabTo('.flames button[aria-label="load"]');
  await user.press('Enter');
  assert.equal(await user.text('.sheet .status'), 'load: 34.0 ms, 100.0%');
});
