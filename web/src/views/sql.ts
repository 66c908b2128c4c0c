// A box for queries, beside the tables that they can read.
import * as address from '../address';
import { button, type Child, el, note } from '../dom';
import { counted } from '../format';
import { tableOf } from '../parts';
import { ask } from '../server';
import type { View } from '../view';
import { fill } from '../waiting';

const firstQuery = `SELECT name, count(*) AS count, sum(dur_ns) AS total_ns
FROM zones GROUP BY name ORDER BY total_ns DESC LIMIT 20`;

async function resultOf(query: string): Promise<Child[]> {
  const result = await ask('sql', {}, query);
  const rows = counted(result.rows.length, 'row');
  return [note(result.more ? `The first ${rows}; skein sql gives all.` : rows), tableOf(result)];
}

async function tables(): Promise<Child[]> {
  const entries = (await ask('schema')).tables.map(({ name, columns }) =>
    el('details', {}, el('summary', {}, name), el('pre', {}, columns.replace(/, */g, '\n'))),
  );
  return [el('h2', {}, 'Tables'), ...entries];
}

export function sqlView(): View {
  const query = el('textarea', { rows: 6, spellcheck: 'false', 'aria-label': 'Query' });
  const result = el('div', { class: 'result', role: 'region', 'aria-label': 'Result' });
  const run = (): void => fill(result, resultOf(query.value));
  query.oninput = () => address.remember({ sql: query.value });
  query.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run();
  };
  const schema = el('aside', { class: 'contents' });
  fill(schema, tables());
  const tools = el('div', { class: 'tools' }, button('Run', 'Run', run), note('Ctrl+Enter'));
  const element = el('section', { class: 'sheet sql', 'aria-label': 'SQL' });
  element.append(schema, el('article', {}, query, tools, result));
  return {
    element,
    // A query that came in a link waits for the user.
    show: () => (query.value = address.text('sql') ?? (query.value || firstQuery)),
    update: () => undefined,
  };
}
