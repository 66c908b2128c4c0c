// A box for queries, beside the tables that they can read and the queries that came before.
import * as address from '../address';
import type { Answers, Table } from '../answers';
import { button, type Child, el, note } from '../dom';
import { counted, shortened } from '../format';
import { toTimeline } from '../leads';
import { ask } from '../server';
import { longestName, type Row, tableOf } from '../table';
import type { View } from '../view';
import { attempt, fill } from '../waiting';

const firstQuery = `SELECT name, count(*) AS count, sum(dur_ns) AS total_ns
FROM zones GROUP BY name ORDER BY total_ns DESC LIMIT 20`;

const eventColumn = /^((parent|launch|capture|request|batch|zone|event|from|to)_)?id$/;
/** The server gives a row the time of the first of these that it has. */
const timeColumns = ['start_ns', 'time_ns', 'alloc_ns', 'free_ns'];

function resultTable(table: Table): HTMLElement {
  const headings = table.columns.map(({ heading }) => heading);
  const timeColumn = timeColumns.find((name) => headings.includes(name));
  return tableOf(table, (row: Row, i): Child => {
    const text = row.cells[i] ?? '';
    if (eventColumn.test(headings[i] ?? '') && /^[1-9]\d*$/.test(text))
      return address.link(toTimeline({ id: text }), text);
    const isTime = headings[i] === timeColumn && row.start !== undefined;
    const called = row.cells[headings.indexOf('name')];
    if (isTime) return address.link(toTimeline({ ...row, called }), text);
    return text.length > longestName
      ? el('span', { title: text }, shortened(text, longestName))
      : text;
  });
}

async function tables(): Promise<Child[]> {
  const entries = (await ask('schema')).tables.map(({ name, columns }) =>
    el('details', {}, el('summary', {}, name), el('pre', {}, columns.replace(/, */g, '\n'))),
  );
  return [el('h2', {}, 'Tables'), ...entries];
}

/** The latest first. They stay with the browser's tab, where no other viewer on this port finds them. */
function history(latest?: string): string[] {
  const known = JSON.parse(sessionStorage.getItem('queries') ?? '[]') as string[];
  const all = [...new Set([latest ?? [], known].flat())].slice(0, 30);
  sessionStorage.setItem('queries', JSON.stringify(all));
  return all;
}

function save(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  el('a', { href, download: 'result.csv' }).click();
  URL.revokeObjectURL(href);
}

class Queries implements View {
  readonly element = el('section', { class: 'sheet sql', 'aria-label': 'SQL' });
  private readonly query = el('textarea', { rows: 6, spellcheck: 'false', 'aria-label': 'Query' });
  private readonly result = el('div', { class: 'result', role: 'region', 'aria-label': 'Result' });
  private readonly earlier = el('nav', { 'aria-label': 'History' });
  private readonly cancelButton = button('Cancel', 'Cancel', () => this.cancel());
  private readonly status = el('span', { class: 'status', role: 'status' }, 'Ctrl+Enter runs it');
  /** The tickets of the queries that have yet to answer. */
  private readonly running = new Set<string>();

  constructor() {
    const { query } = this;
    query.oninput = () => address.remember({ sql: query.value });
    this.element.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key === 'Enter' && (ctrlKey || metaKey)) this.run();
      if (key === 'Escape') this.cancel();
    };
    addEventListener('pagehide', () => {
      for (const ticket of this.running) navigator.sendBeacon(`cancel?ticket=${ticket}`, ' ');
    });
    const schema = el('div');
    fill(schema, tables());
    this.cancelButton.disabled = true;
    const tools = el(
      'div',
      { class: 'tools' },
      button('Run', 'Run', () => this.run()),
      this.cancelButton,
      button('Copy', 'Copy all rows as CSV', () => attempt(this.copy())),
      button('Save as CSV', 'Save as CSV', () => attempt(this.csv().then(save))),
      this.status,
    );
    const side = el('aside', { class: 'contents' }, this.earlier, schema);
    this.element.append(side, el('article', {}, query, tools, this.result));
    this.listEarlier();
  }

  /** A query that came in a link waits for the user. */
  show(): void {
    this.query.value = address.text('sql') ?? (this.query.value || firstQuery);
  }

  update(): void {
    // Each query sees the trace as it is then.
  }

  private run(): void {
    this.listEarlier(this.query.value);
    const describe = (result: Answers['sql']): Child[] => {
      const rows = counted(result.rows.length, 'row');
      return [
        note(result.more ? `The first ${rows}; the CSV has all.` : rows),
        resultTable(result),
      ];
    };
    fill(this.result, this.send('sql').then(describe));
  }

  private async csv(): Promise<string> {
    return (await this.send('csv')).text;
  }

  private async copy(): Promise<void> {
    await navigator.clipboard.writeText(await this.csv());
    this.status.textContent = 'Copied';
  }

  /** In place of any query that is still running. */
  private async send<Name extends 'sql' | 'csv'>(name: Name): Promise<Answers[Name]> {
    this.cancel();
    const ticket = Math.random().toString(36);
    this.running.add(ticket);
    this.cancelButton.disabled = false;
    this.status.textContent = 'Running…';
    try {
      return await ask(name, { ticket }, this.query.value);
    } finally {
      this.running.delete(ticket);
      this.cancelButton.disabled = this.running.size === 0;
      if (this.running.size === 0) this.status.textContent = '';
    }
  }

  /** It asks again and again, since the server may not have begun the query yet. */
  private cancel(): void {
    const insist = async (ticket: string): Promise<void> => {
      while (this.running.has(ticket)) {
        await ask('cancel', { ticket });
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
    };
    for (const ticket of this.running) attempt(insist(ticket));
  }

  private listEarlier(latest?: string): void {
    const entries = history(latest).map((sql) => button(sql, sql, () => address.go({ sql })));
    this.earlier.replaceChildren(
      ...(entries.length > 0 ? [el('h2', {}, 'History'), ...entries] : []),
    );
  }
}

export function sqlView(): View {
  return new Queries();
}
