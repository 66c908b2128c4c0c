// Real traces of PyTorch on NVIDIA's GPUs.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { test } from 'node:test';

import { visit } from './browser.js';
import { rowsOf, skein, view } from './programs.js';

const kineto = (name) => resolve(`../../shared/corpus/chrome-json/kineto/${name}.json.gz`);
const trace = kineto('tracelens-h100-bert');

test('an operator leads to its kernel, and that to its launch', async (t) => {
  const [{ name, count }] = rowsOf(
    trace,
    `
    select op.name, (select count(*) from gpu_ops where name = op.name) as count
    from (select * from zones where name = 'aten::addmm' order by start_ns limit 1) zone, gpu_ops op
    where launch_start_ns between zone.start_ns and zone.start_ns + zone.dur_ns
      and kind = 'kernel'`,
  );
  await visit(t, await view(t, trace), async (user) => {
    const whole = await user.timeOnScreen();
    await user.search('aten::addmm');
    await user.press('f');
    assert.ok((await user.timeOnScreen()) < whole / 10);
    assert.ok('Input Dims' in (await user.facts('Arguments')));

    await user.click(`[aria-label="Arrows"] button[title="${name}"]`);
    assert.equal(await user.selected(), name);
    assert.equal((await user.facts('All of this name')).count, String(count));
    await user.press('[');
    assert.match(await user.selected(), /^cu.*LaunchKernel/);
  });
});

test('the diagnosis is that of the report, and leads to the timeline', async (t) => {
  const { diagnosis } = JSON.parse(skein('report', trace, '--json'));
  await visit(t, await view(t, trace), async (user) => {
    const whole = await user.timeOnScreen();
    await user.openTab('Report');
    assert.equal(await user.text('article li'), `${diagnosis[0].text} Show on the timeline`);
    await user.click('article li a');
    assert.ok((await user.timeOnScreen()) < whole);
    assert.doesNotMatch(await user.selected(), /^Click an event/);
  });
});

test('the peak of ResNet has all of its 111 MiB', async (t) => {
  await visit(t, await view(t, kineto('resnet50-2021')), async (user) => {
    await user.openTab('Memory');
    const [pool] = await user.rows('[aria-label="Live memory"]');
    assert.match(pool, /\|111 MiB\|/);
  });
});

test('] leads from each zone to its first kernel', async (t) => {
  const qwen = kineto('tracelens-h100-qwen');
  const zones = rowsOf(
    qwen,
    `
    select name, kernel from (
      select zone.name, count(*) as kernels, min(op.start_ns), op.name as kernel
      from (select name, min(start_ns) as start_ns, dur_ns from zones group by name) zone
      join (select * from gpu_ops where kind = 'kernel') op
        on launch_start_ns between zone.start_ns and zone.start_ns + zone.dur_ns
      group by 1 having kernels > 1)
    group by kernels`,
  );
  assert.ok(zones.length >= 5);
  await visit(t, await view(t, qwen), async (user) => {
    for (const { name, kernel } of zones) {
      await user.press('Escape', '0');
      await user.search(name);
      while ((await user.selected()) !== name) await user.press('Enter');
      await user.press(']');
      assert.equal(await user.selected(), kernel, name);
    }
  });
});

test('each link of the report has a text, and leads to the kind that its table lists', async (t) => {
  await visit(t, await view(t, trace), async (user, page) => {
    const screen = await page.locator('.scroller').boundingBox();
    assert.ok(
      (await page.locator('.label.queue').first().boundingBox()).y < screen.y + screen.height,
    );
    await user.openTab('Report');
    const texts = await user.texts('article a');
    assert.ok(texts.includes('launch gap') && texts.every((text) => text.trim() !== ''));
    await user.click('h2:text-is("GPU operations") + .table tr:has(td:text-is("kernel")) a');
    assert.equal((await user.facts('Event')).category, 'kernel');
  });
});

test('a step of ResNet is compared without its number, and a spike lists what it draws', async (t) => {
  await visit(t, await view(t, kineto('resnet50-2021')), async (user, page) => {
    await user.press('b');
    assert.match((await user.rows('.details'))[0], /^cudaMemcpyAsync\|/);

    await user.openTab('Memory');
    const peak = await page.locator('.rule.chosen').boundingBox();
    await page.getByLabel('Moment').focus();
    await user.press('ArrowRight', 'ArrowLeft');
    assert.match((await user.rows('[aria-label="Live memory"]'))[0], /\|111 MiB\|/);
    assert.equal(
      Math.round((await page.locator('.rule.chosen').boundingBox()).x),
      Math.round(peak.x),
    );
    await user.choose('Pool', { index: 1 });
    assert.doesNotMatch(await user.text('[aria-label="Live memory"]'), /GPU 0/);
  });
});
