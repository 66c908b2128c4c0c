// Shows that an answer is awaited, and what went wrong if none comes.
import { button, type Child, el } from './dom';

export const banner = el('div', { class: 'banner', role: 'alert', hidden: '' });

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For work that has no place of its own to show a failure. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => {
    const dismiss = button('×', 'Dismiss', () => (banner.hidden = true));
    banner.replaceChildren(el('span', {}, messageOf(error)), dismiss);
    banner.hidden = false;
  });
}

/** Keeps the keyboard at what has taken the place of its control, or else near that. */
function refocus(parent: HTMLElement, old: Element): void {
  const isSame = (each: Element): boolean =>
    each.textContent === old.textContent && each.ariaLabel === old.ariaLabel;
  const twin = [...parent.querySelectorAll<HTMLElement>(old.localName)].find(isSame);
  if (!twin && !parent.hasAttribute('tabindex')) parent.tabIndex = -1;
  (twin ?? parent).focus({ preventScroll: true });
}

const awaited = new WeakMap<Element, unknown>();

/** Replaces an element's children once they are ready. Of overlapping calls, the last one wins. */
export function fill(element: HTMLElement, children: Promise<Child[]> | Child[]): void {
  awaited.set(element, children);
  element.setAttribute('aria-busy', 'true');
  void Promise.resolve(children)
    .catch((error: unknown) => [el('p', { class: 'error', role: 'alert' }, messageOf(error))])
    .then((ready) => {
      if (awaited.get(element) !== children) return;
      const hadFocus = element.contains(document.activeElement) ? document.activeElement : null;
      const { childNodes } = element;
      if (ready.length !== childNodes.length || ready.some((child, i) => child !== childNodes[i])) {
        element.replaceChildren(...ready);
        if (hadFocus) refocus(element, hadFocus);
      }
      element.removeAttribute('aria-busy');
    });
}
