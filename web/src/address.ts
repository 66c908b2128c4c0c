// The state of the page, kept after the # of its address, so that a link shows the same view.
import type { Span } from './answers';
import { el } from './dom';

/** An undefined value removes its key. */
export type Changes = Record<string, string | number | undefined>;

let state = new URLSearchParams(location.hash.slice(1));
let pendingWrite: number | undefined;
let onArrival = (): void => undefined;

function changed(changes: Changes): URLSearchParams {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) next.delete(key);
    else next.set(key, String(value));
  }
  return next;
}

function write(): void {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  history.replaceState(null, '', `#${state.toString()}`);
}

export function text(key: string): string | undefined {
  return state.get(key) ?? undefined;
}

/** A list is written with underscores. Anything that is not a list of integers counts as absent. */
export function numbers(key: string): number[] {
  const value = state.get(key) ?? '';
  return /^-?\d{1,18}(_-?\d{1,18})*$/.test(value) ? value.split('_').map(Number) : [];
}

/** Undefined unless it is JSON. */
export function parsed(key: string): unknown {
  try {
    return JSON.parse(state.get(key) ?? '');
  } catch {
    return undefined;
  }
}

export function span(key: string): Span | undefined {
  const [start, end] = numbers(key);
  return start === undefined || end === undefined || end < start ? undefined : { start, end };
}

export function list(values: Iterable<number>): string | undefined {
  return [...values].join('_') || undefined;
}

/** Notes what a view has done by itself. Browsers limit how often the address may change. */
export function remember(changes: Changes): void {
  state = changed(changes);
  pendingWrite ??= setTimeout(write, 300);
}

/** From here on, the browser's Back button leads to the view as it is now. */
export function beginStep(): void {
  write();
  history.pushState(null, '', `#${state.toString()}`);
}

/** A step that the browser's Back button undoes. */
export function go(changes: Changes): void {
  beginStep();
  state = changed(changes);
  write();
  onArrival();
}

export function link(changes: Changes, ...children: (Node | string)[]): HTMLAnchorElement {
  const anchor = el('a', { href: `#${changed(changes).toString()}` }, ...children);
  anchor.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return anchor;
}

/** Calls back now, and whenever the user goes somewhere. */
export function watch(callback: () => void): void {
  onArrival = callback;
  addEventListener('popstate', () => {
    state = new URLSearchParams(location.hash.slice(1));
    callback();
  });
  callback();
}
