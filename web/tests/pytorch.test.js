// A real trace of PyTorch on an H100.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { test } from 'node:test';

import { visit } from './browser.js';
import { skein, view } from './programs.js';

const trace = resolve('../../shared/corpus/chrome-json/kineto/tracelens-h100-bert.json.gz');
const rowsOf = (query) => JSON.parse(skein('sql', trace, '--json', '-q', query));

test('an operator leads to its kernel, and that to its launch', async (t) => {
  const [{ name, count }] = rowsOf(`
    select op.name, (select count(*) from gpu_ops where name = op.name) as count
    from (select * from zones where name = 'aten::addmm' order by start_ns limit 1) zone, gpu_ops op
    where launch_start_ns between zone.start_ns and zone.start_ns + zone.dur_ns
      and kind = 'kernel'`);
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
