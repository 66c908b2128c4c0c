// Shows the parts of a report: the same sections as in the terminal, with links and bars.
import { type Changes, link, list } from './address';
import type { Lead, Part, Table } from './answers';
import { type Child, el, note, percent } from './dom';
import { hueOf } from './palette';
import { isExported } from './server';

type Row = Table['rows'][number];

/** The timeline looks for the longest event of that name, within that time. */
export function toTimeline({ start, end, name }: Lead): Changes {
  const within = start === undefined ? undefined : list([start, end ?? start]);
  return { view: 'timeline', seek: name ?? '', within };
}

export function toRequest(request: string): Changes {
  return { view: 'requests', request };
}

function leadsSomewhere(lead: Lead): boolean {
  return !isExported && (lead.start !== undefined || lead.name !== undefined);
}

/** A batch ends in the list of its members, where a row that is one request has no time. */
function listsRequests({ requests = [], start }: Row): boolean {
  return requests.length > 0 && start !== undefined;
}

function requestLinks(requests: string[]): Child[] {
  return requests.flatMap((key, i) => [i === 0 ? '' : ', ', link(toRequest(key), key)]);
}

class TableWriter {
  private readonly shown: number[];
  private readonly largest: number;
  private readonly start: number;
  private readonly length: number;

  constructor(
    private readonly table: Table,
    private readonly within: Lead,
  ) {
    const { columns, rows } = table;
    this.shown = [...columns.keys()].filter(
      (i) => rows.length === 0 || columns[i]?.kind === 'bar' || rows.some((row) => row.cells[i]),
    );
    this.largest = Math.max(...rows.map((row) => row.amount ?? 0));
    this.start = Math.min(...rows.map((row) => row.start ?? Infinity));
    this.length = Math.max(...rows.map((row) => row.end ?? -Infinity)) - this.start;
  }

  write(): HTMLElement {
    const headings = this.shown.map((i) => {
      const { kind = 'word', heading = '' } = this.table.columns[i] ?? {};
      return el('th', { class: kind, scope: 'col' }, heading);
    });
    const rows = this.table.rows.map((row) =>
      el('tr', {}, ...this.shown.map((i) => this.cell(row, i))),
    );
    const head = el('thead', {}, el('tr', {}, ...headings));
    return el('div', { class: 'table' }, el('table', {}, head, el('tbody', {}, ...rows)));
  }

  private cell(row: Row, i: number): HTMLElement {
    const kind = this.table.columns[i]?.kind ?? 'word';
    const text = row.cells[i] ?? '';
    const cell = el('td', { class: kind });
    const requests = isExported ? [] : (row.requests ?? []);
    const isNaming = i === this.naming();
    if (kind === 'bar') {
      cell.append(this.bar(row));
    } else if (!isExported && listsRequests(row) && i === this.shown.at(-1)) {
      cell.className = 'list';
      cell.append(...requestLinks(requests));
    } else if (requests[0] && [requests[0], requests[0].split(':')[1]].includes(text.trim())) {
      cell.append(link(toRequest(requests[0]), text));
    } else if (isNaming && leadsSomewhere(row)) {
      cell.append(link(toTimeline({ ...this.within, ...row }), text));
    } else {
      cell.append(text);
    }
    if (kind === 'name' && text.length > 40) cell.title = text;
    if (isNaming && this.largest > 0) {
      cell.classList.add('weighed');
      cell.style.backgroundSize = `${percent((row.amount ?? 0) / this.largest)} 70%`;
    }
    return cell;
  }

  private naming(): number {
    const first = this.shown[0] ?? 0;
    return this.table.rows.some(listsRequests)
      ? first
      : (this.shown.find((i) => this.table.columns[i]?.kind === 'name') ?? first);
  }

  private bar({ start, end, cells }: Row): Child {
    if (start === undefined || end === undefined || !(this.length > 0)) return '';
    const bar = el('span', { class: 'tinted' });
    bar.style.marginLeft = percent((start - this.start) / this.length);
    bar.style.width = percent((end - start) / this.length);
    bar.style.setProperty('--hue', String(hueOf(cells[0]?.trim() ?? '')));
    return bar;
  }
}

/** Rows that name no time of their own lead to an event `within` this one. */
export function tableOf(table: Table, within: Lead = {}): HTMLElement {
  return new TableWriter(table, within).write();
}

export function elementsOf(parts: Part[], within: Lead = {}): HTMLElement[] {
  const elements: HTMLElement[] = [];
  for (const part of parts) {
    if (part.kind === 'heading') elements.push(el('h2', {}, part.text));
    if (part.kind === 'paragraph') elements.push(el('p', {}, part.text));
    if (part.kind === 'note') elements.push(note(part.text));
    if (part.kind === 'table') elements.push(tableOf(part, within));
    if (part.kind === 'line' && part.text.trim() !== '')
      elements.push(el('p', { class: 'line' }, part.text + part.end));
    if (part.kind === 'item') {
      if (!(elements.at(-1) instanceof HTMLOListElement)) elements.push(el('ol'));
      const place = leadsSomewhere(part)
        ? [' ', link(toTimeline(part), 'Show on the timeline')]
        : [];
      elements.at(-1)?.append(el('li', {}, part.text, ...place));
    }
  }
  return elements;
}
