// The columns of terms and values in the panel.
import { type Child, el } from '../dom';

/** One without a value is left out. */
export type Entry = [term: string, value: Child | undefined];

export function column(title: string, entries: Entry[], ...more: Child[]): Child {
  const given = entries.flatMap(([term, value]) =>
    value ? [el('dt', {}, term), el('dd', {}, value)] : [],
  );
  if (given.length === 0 && more.every((child) => child === '')) return '';
  return el(
    'section',
    { 'aria-label': title },
    el('h3', {}, title),
    el('dl', {}, ...given),
    ...more,
  );
}

export function columns(...all: Child[]): HTMLElement {
  return el('div', { class: 'columns' }, ...all);
}
