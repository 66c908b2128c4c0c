// The timeline of a small trace, in which the place of each event is known.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { visit } from './browser.js';
import { saveTrace, thread, view } from './programs.js';

const trace = saveTrace('small.json', [
  thread(1, 'main'),
  thread(2, 'loader'),
  { name: 'first step', ts: 0, dur: 400_000, args: { size: 7 } },
  { name: 'inner', ts: 100_000, dur: 100_000 },
  { name: 'second step', ts: 600_000, dur: 400_000 },
  { name: 'needle', ts: 700_000, dur: 1 },
  { name: 'load', tid: 2, ts: 0, dur: 300_000 },
  { name: 'stuck', tid: 2, ph: 'B', ts: 500_000 },
  { name: 'last', tid: 2, ph: 'i', ts: 900_000 },
  { name: 'depth', ph: 'C', ts: 0, args: { value: 3 } },
  { name: 'depth', ph: 'C', ts: 500_000, args: { value: 8 } },
]);

function onTimeline(name, act, settings) {
  test(name, async (t) => visit(t, await view(t, trace), act, settings));
}

onTimeline('events are drawn where they are, and a click describes one', async (user, page) => {
  const opacityAt = async (share) => (await user.colourAt(await user.spot('main', share)))[3];
  assert.deepEqual(
    [await opacityAt(0.33), await opacityAt(0.55), await opacityAt(0.85)],
    [255, 0, 255],
  );

  await page.mouse.click(...(await user.spot('main', 0.3)));
  await user.settle();
  assert.equal(await user.selected(), 'first step');
  const { duration, exactly, self } = await user.facts('Event');
  assert.deepEqual([duration, exactly, self], ['400 ms', '400,000,000 ns', '300 ms']);
  assert.deepEqual(await user.facts('Arguments'), { size: '7' });

  await page.mouse.move(...(await user.spot('depth', 0.7)));
  assert.equal(await user.text('.tooltip'), '8');
});

onTimeline('unfinished work is hatched', async (user) => {
  const coloursAround = async (share) => {
    const [x, y] = await user.spot('loader', share, 22);
    const colours = new Set();
    for (let i = 0; i < 7; ++i) colours.add(String(await user.colourAt([x + i, y])));
    return colours.size;
  };
  assert.equal(await coloursAround(0.25), 1);
  assert.ok((await coloursAround(0.75)) > 1);
  await user.search('stuck');
  assert.match((await user.facts('Event')).duration, /unfinished/);
});

onTimeline('keys, the wheel and the overview zoom and pan', async (user, page) => {
  const whole = await user.timeOnScreen();
  await user.press('w', 'w');
  assert.ok((await user.timeOnScreen()) < whole / 2);
  await user.press('0');
  assert.equal(await user.timeOnScreen(), whole);

  const inner = await user.spot('main', 0.15, 30);
  await page.mouse.move(...inner);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -400);
  await page.keyboard.up('Control');
  await page.waitForFunction(() => document.querySelector('output').value === '255 ms');
  await page.mouse.click(...inner);
  await user.settle();
  assert.equal(await user.selected(), 'inner');

  await page.keyboard.down('Shift');
  await user.drag(await user.spot('main', 0.9), await user.spot('main', 0.1));
  await page.keyboard.up('Shift');
  assert.equal((await user.colourAt(inner))[3], 0);

  const { x, y, width } = await page.locator('canvas.overview').boundingBox();
  await user.drag([x + 0.8 * width, y + 9], [x + 0.9 * width, y + 9]);
  assert.ok(Math.abs((await user.timeOnScreen()) / whole - 0.1) < 0.01);
});

onTimeline('a search goes both ways, goes round, and reveals a microsecond', async (user) => {
  await user.search('STEP');
  const met = [await user.selected()];
  for (const key of ['Enter', 'Enter', 'Shift+Enter']) {
    await user.press(key);
    met.push(await user.selected());
  }
  assert.deepEqual(met, ['first step', 'second step', 'first step', 'second step']);
  await user.search('nothing');
  assert.equal(await user.text('.timeline .status'), 'No match');
  await user.press('/', 'Escape', '0');
  assert.equal(await user.page.getByPlaceholder('Search', { exact: true }).inputValue(), '');

  await user.search('needle');
  assert.equal((await user.facts('Event')).duration, '1.00 us');
  assert.equal(await user.timeOnScreen(), 20_000);
  assert.equal((await user.colourAt(await user.spot('main', 0.52, 24)))[3], 255);
});

onTimeline('the keyboard alone selects', async (user) => {
  const met = [];
  for (const key of ['ArrowDown', 'ArrowRight', 'ArrowDown', 'ArrowLeft', 'ArrowUp']) {
    await user.press(key);
    met.push(await user.selected());
  }
  assert.deepEqual(met, ['first step', 'second step', 'needle', 'inner', 'first step']);
  await user.press('m');
  assert.ok((await user.rows('.details')).includes('load|1|300 ms|300 ms|300 ms'));
});

onTimeline('a drag gives the totals of the rows that it crosses', async (user) => {
  await user.drag(await user.spot('main', 0.05), await user.spot('main', 0.55));
  const [outer, ...others] = await user.rows('.details');
  assert.match(outer, /^first step\|1\|3[56]\d ms\|2[56]\d ms/);
  assert.deepEqual(others, ['inner|1|100 ms|100 ms|100 ms']);
});

onTimeline('after a search, keys are shortcuts again, and a counter is found', async (user) => {
  await user.search('inner');
  await user.press('f');
  assert.equal(await user.timeOnScreen(), 300e6);
  await user.search('DEPTH');
  assert.equal((await user.facts('Event')).value, '8');
});

onTimeline('totals sort, and stay the same after a pin and a reload', async (user) => {
  await user.drag(await user.spot('main', 0.05), await user.spot('main', 0.95));
  const totals = await user.rows('.details');
  await user.click('[aria-label^="Pin loader"]');
  await user.reloadWith('pinned');
  assert.deepEqual(await user.rows('.details'), totals);
  await user.click('.details [aria-label="Sort by self"]');
  const names = (await user.rows('.details')).map((row) => row.split('|')[0]);
  assert.deepEqual(names, ['second step', 'first step', 'inner', 'needle']);
});

onTimeline('a range that starts before the trace begins with it', async (user) => {
  await user.drag(await user.spot('main', 0.5), await user.spot('main', -0.05));
  assert.match(await user.selected(), /^\d+ ms from 0 ns$/);
});

test('a link of the totals leads to that name in that range, on those rows', async (t) => {
  const twins = saveTrace('twins.json', [
    thread(1, 'main'),
    thread(2, 'other'),
    { name: 'work', ts: 100, dur: 100 },
    { name: 'work', ts: 500, dur: 500 },
    { name: 'work', tid: 2, ts: 0, dur: 300 },
  ]);
  await visit(t, await view(t, twins), async (user) => {
    await user.drag(await user.spot('main', 0.02), await user.spot('main', 0.4));
    await user.click('.details td a');
    assert.equal((await user.facts('Event')).duration, '100 us');
  });
});

test('a zone inside another of its name counts once, but in full as a child', async (t) => {
  const nested = saveTrace('nested.json', [
    { name: 'walk', ts: 0, dur: 100 },
    { name: 'walk', ts: 10, dur: 80 },
  ]);
  await visit(t, await view(t, nested), async (user) => {
    await user.press('m');
    assert.deepEqual(await user.rows('.details'), ['walk|2|100 us|100 us|100 us']);
    await user.click('.details td a');
    await user.click('.details nav button:text-is("Inside")');
    assert.deepEqual(await user.rows('.details'), ['walk|1|80.0 us|80.0 us|80.0 us']);
  });
});

test('Tab goes on to the rows below the screen', async (t) => {
  const threads = Array.from({ length: 40 }, (_, i) => [
    thread(i + 1, `t${i}`),
    { name: 'z', tid: i + 1, ts: 0, dur: 1 },
  ]);
  await visit(t, await view(t, saveTrace('many.json', threads.flat())), async (user) => {
    await user.tabTo('[aria-label^="Pin t39"]');
    await user.press('Enter');
    assert.deepEqual(await user.texts('.pinned .name'), ['t39']);
  });
});

test('the address holds the view', async (t) => {
  const describe = async (user) => ({
    selected: await user.selected(),
    time: await user.timeOnScreen(),
    rows: await user.texts('.label .name'),
    collapsed: await user.texts('.fold[aria-expanded=false] .name'),
  });
  let shared;
  let seen;
  await visit(t, await view(t, trace), async (user, page) => {
    await user.search('inner');
    await user.press('f');
    await user.click('[aria-label^="Pin loader"]');
    await user.click('[aria-label="Collapse or expand depth"]');
    await page.waitForURL(/toggled=/);
    [shared, seen] = [page.url(), await describe(user)];
  });
  assert.deepEqual(seen, {
    selected: 'inner',
    time: 300e6,
    rows: ['loader', 'process', 'main', 'depth'],
    collapsed: ['depth'],
  });
  const address = (await view(t, trace, '--no-cache')) + new URL(shared).hash;
  await visit(t, address, async (user) => assert.deepEqual(await describe(user), seen));
});

onTimeline(
  'it is dark where the system is, until told otherwise',
  async (user) => {
    const brightness = async () =>
      Math.max(...(await user.colourAt(await user.spot('main', 0.33))).slice(0, 3));
    assert.ok((await brightness()) < 140);
    await user.click('[aria-label="Light or dark"]');
    assert.ok((await brightness()) > 200);
  },
  { colorScheme: 'dark' },
);

test('names stay text in every view', async (t) => {
  const name = '</script><img src=x onerror=alert(1)><!--';
  const marked = saveTrace('marked.json', [
    thread(1, name),
    { name, cat: name, ts: 0, dur: 10, args: { [name]: name } },
  ]);
  await visit(t, await view(t, marked), async (user, page) => {
    await user.search('img');
    assert.deepEqual(await user.facts('Arguments'), { [name]: name });
    for (const key of ['1', '2', '3', '6']) {
      await user.press(key);
      if (key === '6') await user.click('button:text-is("Run")');
      assert.ok((await user.text('main')).includes(name), key);
      assert.equal(await page.locator('img').count(), 0);
    }
  });
});
