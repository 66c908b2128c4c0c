// Queries, and the tables that show results.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { visit } from './browser.js';
import { saveTrace, view } from './programs.js';
import { calls } from './traces.js';

const trace = calls();
const numbers = (last) =>
  `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${last})`;

function inSql(name, act, settings) {
  test(name, async (t) => {
    const address = await view(t, trace, '--sql-time', '10m');
    await visit(t, `${address}#view=sql`, act, settings);
  });
}

async function run(user, query) {
  await user.page.getByLabel('Query').fill(query);
  await user.press('Control+Enter');
}

inSql('it shows rows, an empty column, mistakes and earlier queries', async (user, page) => {
  await user.click('button:text-is("Run")');
  assert.ok((await user.rows('.result')).includes('copy|2|400000'));
  await run(user, "select 1 as a, '' as b, null as c");
  assert.deepEqual(await user.texts('.result th'), ['a', 'b', 'c']);
  assert.deepEqual(await user.rows('.result'), ['1||NULL']);
  await run(user, 'select colour from zones');
  assert.match(await user.text('.result'), /no such column: colour/);

  await user.reloadWith('sql');
  await user.click('[aria-label="History"] button >> nth=1');
  assert.match(await page.getByLabel('Query').inputValue(), /^select 1 as a/);
});

inSql('a slow query leaves the other views alone, and can be cancelled', async (user, page) => {
  await page.getByLabel('Query').fill(`${numbers(1e15)} select count(*) from n`);
  await page.keyboard.press('Control+Enter');
  await user.openTab('Timeline');
  await user.search('parse');
  assert.equal(await user.selected(), 'parse');
  await page.keyboard.press('6');
  await user.click('button:text-is("Cancel")');
  assert.match(await user.text('.result'), /interrupt|cancel/);
  await run(user, 'select 7');
  assert.deepEqual(await user.rows('.result'), ['7']);
});

inSql(
  'all rows are copied or saved as CSV, in which a formula stays text',
  async (user, page) => {
    await run(user, `${numbers(1500)} select i, '=1+1' as t from n`);
    assert.match(await user.text('.result .note'), /^The first 1,000 rows/);
    const saving = page.waitForEvent('download');
    await user.click('button:text-is("Save as CSV")');
    const csv = readFileSync(await (await saving).path(), 'utf8');
    const lines = csv.trim().split(/\r?\n/);
    assert.deepEqual([lines.length, lines[0], lines[1500]], [1501, 'i,t', `1500,"'=1+1"`]);

    await user.click('button:text-is("Copy")');
    await page.getByText('Copied').waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), csv);
  },
  { permissions: ['clipboard-read', 'clipboard-write'] },
);

inSql('an id and a time lead to their event', async (user) => {
  for (const columns of ['id', 'start_ns, dur_ns']) {
    await run(user, `select ${columns} from zones where name = 'copy' order by dur_ns`);
    await user.click('.result td a');
    assert.deepEqual([await user.selected(), await user.text('output.rank')], ['copy', '2 of 2']);
    await user.goBack();
  }
});

test('of events with the same times an id leads to its own, and a bare moment is marked', async (t) => {
  const twins = saveTrace('twins.json', [
    { name: 'outer', ts: 0, dur: 100 },
    { name: 'inner', ts: 0, dur: 100 },
    { name: 'inner', pid: 2, tid: 2, ts: 0, dur: 100, args: { in: 'second' } },
    { name: 'frame', cat: 'skein.mark.frame', ph: 'i', ts: 10 },
    { name: 'frame', cat: 'skein.mark.frame', ph: 'i', ts: 40 },
  ]);
  await visit(t, `${await view(t, twins)}#view=sql`, async (user) => {
    const follow = async (query) => {
      await user.openTab('SQL');
      await run(user, query);
      await user.click('.result td a');
      return user.selected();
    };
    assert.equal(
      await follow("select id from zones where name = 'inner' order by process"),
      'inner',
    );
    assert.deepEqual(await user.facts('Arguments'), {});
    await user.openTab('SQL');
    await run(user, "select 'a' || hex(zeroblob(200)) || 'z'");
    assert.match(await user.text('.result td'), /^a0{33}…0{34}z$/);
    assert.equal((await user.page.getAttribute('.result td span', 'title')).length, 402);
    await follow("select id from zones where name = 'inner' order by process desc");
    assert.deepEqual(await user.facts('Arguments'), { in: 'second' });
    assert.equal(await follow('select id from marks order by time_ns'), 'frame');
    assert.match(
      await follow('select min(start_ns) + 77 as time_ns from zones'),
      /^1 ns from 77 ns/,
    );
  });
});

inSql('a table sorts both ways, and filters', async (user) => {
  await run(user, `${numbers(12)} select i from n`);
  await user.click('[aria-label="Sort by i"]');
  assert.deepEqual((await user.rows('.result')).slice(0, 4), ['12', '11', '10', '9']);
  await user.click('[aria-label="Sort by i"]');
  await user.fill('Filter rows', '2');
  assert.deepEqual(await user.rows('.result'), ['2', '12']);
});
