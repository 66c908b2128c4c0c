// The state of the page, kept after the # of its address, so that a link shows the same view.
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

export function list(values: Iterable<number>): string | undefined {
  return [...values].join('_') || undefined;
}

/** Notes what a view has done by itself. Browsers limit how often the address may change. */
export function remember(changes: Changes): void {
  state = changed(changes);
  pendingWrite ??= setTimeout(write, 300);
}

/** A step that the browser's Back button undoes. */
export function go(changes: Changes): void {
  write();
  state = changed(changes);
  history.pushState(null, '', `#${state.toString()}`);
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
