// Shows the parts of a report: the same sections as in the terminal, with links and bars.
import { link } from './address';
import type { Part } from './answers';
import { aside, el, note } from './dom';
import { leadsSomewhere, toTimeline } from './leads';
import { tableOf } from './table';

/** `invitation` is the text of the link after a sentence. */
export function elementsOf(parts: Part[], invitation = 'Show on the timeline'): HTMLElement[] {
  const elements: HTMLElement[] = [];
  for (const part of parts) {
    if (part.kind === 'heading') elements.push(el('h2', {}, part.text));
    if (part.kind === 'paragraph') elements.push(el('p', {}, part.text));
    if (part.kind === 'note') elements.push(note(part.text));
    if (part.kind === 'table') elements.push(tableOf(part));
    if (part.kind === 'line' && part.text.trim() !== '')
      elements.push(
        el('p', { class: 'line' }, part.text, part.end && aside(`  ${part.end.trim()}`)),
      );
    if (part.kind === 'item') {
      if (!(elements.at(-1) instanceof HTMLOListElement)) elements.push(el('ol'));
      const place = leadsSomewhere(part) ? [' ', link(toTimeline(part), invitation)] : [];
      elements.at(-1)?.append(el('li', {}, part.text, ...place));
    }
  }
  return elements;
}
