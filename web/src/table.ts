// A table of a report, which can be sorted and filtered, and whose rows lead somewhere.
import { link } from './address';
import type { Table } from './answers';
import { button, type Child, el, percent } from './dom';
import { includes, shortened } from './format';
import { leadsSomewhere, toRequest, toTimeline } from './leads';
import { hueOf } from './palette';
import { hasStory } from './server';

export type Row = Table['rows'][number];

/** Gives each cell its content, in place of the usual links. */
export type CellWriter = (row: Row, column: number) => Child;

/** A kernel's name can be a thousand letters long. */
export const longestName = 70;
const fewestToFilter = 9;
const units: Record<string, number | undefined> = {
  us: 1e3,
  ms: 1e6,
  s: 1e9,
  KiB: 2 ** 10,
  MiB: 2 ** 20,
  GiB: 2 ** 30,
  TiB: 2 ** 40,
};
const collator = new Intl.Collator('en', { numeric: true });

/** What has no figure sorts below all that has. */
function figureOf({ cells, exact }: Row, i: number): number {
  const [digits = '', unit = ''] = (exact?.[i] || cells[i] || '').trim().split(' ');
  const value = parseFloat(digits.replace(/[,<>]/g, ''));
  return isNaN(value) ? -Number.MAX_VALUE : value * (units[unit] ?? 1);
}

/** A batch ends in the list of its members, where a row that is one request has no time. */
function listsRequests({ requests = [], start }: Row): boolean {
  return requests.length > 0 && start !== undefined;
}

export function requestLink(key: string, ...face: Child[]): HTMLElement {
  return hasStory(key) ? link(toRequest(key), ...face) : el('span', {}, ...face);
}

class TableView {
  readonly element = el('div', { class: 'table' });
  private readonly body = el('tbody');
  private readonly headings: HTMLElement[];
  private readonly lines: [Row, HTMLElement][];
  private readonly shown: number[];
  private readonly largest: number;
  private readonly start: number;
  private readonly length: number;

  constructor(
    private readonly table: Table,
    private readonly writer?: CellWriter,
  ) {
    const { columns, rows } = table;
    this.shown = [...columns.keys()].filter(
      (i) => writer ?? (columns[i]?.kind === 'bar' || rows.some((row) => row.cells[i])),
    );
    this.largest = Math.max(...rows.map((row) => row.amount ?? 0));
    this.start = Math.min(...rows.map((row) => row.start ?? Infinity));
    this.length = Math.max(...rows.map((row) => row.end ?? -Infinity)) - this.start;
    this.headings = this.shown.map((i) => this.heading(i));
    this.lines = rows.map((row) => [
      row,
      el('tr', {}, ...this.shown.map((i) => this.cell(row, i))),
    ]);
    if (rows.length >= fewestToFilter) {
      const filter = el('input', { type: 'search', placeholder: 'Filter rows' });
      filter.oninput = () => this.showRows(filter.value);
      this.element.append(filter);
    }
    const head = el('thead', {}, el('tr', {}, ...this.headings));
    this.element.append(el('table', {}, head, this.body));
    this.showRows();
  }

  private showRows(wanted = this.element.querySelector('input')?.value ?? ''): void {
    const kept = this.lines.filter(([row]) => row.cells.some((cell) => includes(cell, wanted)));
    this.body.replaceChildren(...kept.map(([, line]) => line));
  }

  private heading(i: number): HTMLElement {
    const { kind = 'word', heading = '' } = this.table.columns[i] ?? {};
    const cell = el('th', { class: kind, scope: 'col' });
    const sorts = heading !== '' && this.table.rows.length > 1;
    cell.append(sorts ? button(heading, `Sort by ${heading}`, () => this.sort(i, cell)) : heading);
    return cell;
  }

  /** Figures come largest first and names from A, and the other way round the second time. */
  private sort(i: number, heading: HTMLElement): void {
    const isFigure = this.table.columns[i]?.kind === 'figure';
    const before = heading.getAttribute('aria-sort') ?? (isFigure ? 'ascending' : 'descending');
    const sign = before === 'ascending' ? -1 : 1;
    for (const each of this.headings) each.removeAttribute('aria-sort');
    heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    const compare = (a: Row, b: Row): number =>
      (isFigure ? figureOf(a, i) - figureOf(b, i) : 0) ||
      collator.compare(a.cells[i] ?? '', b.cells[i] ?? '');
    this.lines.sort(([a], [b]) => sign * compare(a, b));
    this.showRows();
  }

  private cell(row: Row, i: number): HTMLElement {
    const kind = this.table.columns[i]?.kind ?? 'word';
    const cell = el('td', { class: kind });
    if (this.writer) {
      cell.append(this.writer(row, i));
      return cell;
    }
    const whole = row.cells[i] ?? '';
    const text = kind === 'name' ? shortened(whole, longestName) : whole;
    const { requests = [] } = row;
    const isNaming = i === this.naming(row);
    if (kind === 'bar') {
      cell.append(this.bar(row));
    } else if (listsRequests(row) && i === this.shown.at(-1)) {
      cell.className = 'list';
      cell.append(...requests.flatMap((key, j) => [j === 0 ? '' : ', ', requestLink(key, key)]));
    } else if (requests[0] && [requests[0], requests[0].split(':')[1]].includes(text.trim())) {
      cell.append(requestLink(requests[0], text));
    } else {
      cell.append(isNaming && leadsSomewhere(row) ? link(toTimeline(row), text) : text);
    }
    const title = text === whole ? row.exact?.[i] : whole;
    if (title) cell.title = title;
    if (isNaming && this.largest > 0) {
      cell.classList.add('weighed');
      cell.style.backgroundSize = `${percent((row.amount ?? 0) / this.largest)} 70%`;
    }
    return cell;
  }

  /** The cell that has the row's link: its name, or else the first with any text. */
  private naming(row: Row): number | undefined {
    const filled = this.shown.filter((i) => row.cells[i]?.trim());
    const isName = (i: number): boolean => this.table.columns[i]?.kind === 'name';
    return (listsRequests(row) ? undefined : filled.find(isName)) ?? filled[0];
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

/** Without a writer, columns that are empty throughout are left out. */
export function tableOf(table: Table, writer?: CellWriter): HTMLElement {
  return new TableView(table, writer).element;
}
