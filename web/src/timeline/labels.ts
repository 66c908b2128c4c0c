// The names beside the rows, with their buttons. Only those on screen exist.
import { button, el, svg } from '../dom';
import { isCalled, type Row } from './layout';
import type { Scene } from './scene';

const chevron = 'M3 4.5 6 7.5 9 4.5';
const pin = 'M4 1.5h4M4.7 1.5v3L3 7h6L7.3 4.5v-3M6 7v4';

function icon(path: string): SVGElement {
  return svg('svg', { viewBox: '0 0 12 12', class: 'icon' }, svg('path', { d: path }));
}

export class Labels {
  readonly element = el('div', { class: 'labels' });
  // Kept from one frame to the next, so that a button keeps the focus.
  private shown = new Map<number, HTMLElement>();

  constructor(private readonly scene: Scene) {}

  update(): void {
    const { layout, search } = this.scene;
    const before = this.shown;
    this.shown = new Map();
    for (const row of layout.visibleRows()) {
      const label = before.get(row.id) ?? this.labelOf(row);
      this.shown.set(row.id, label);
      // The name of a tall track stays in sight.
      const hidden = layout.isFixed(row) ? 0 : layout.fixedHeight - layout.y(row);
      const cut = Math.max(Math.min(hidden, row.height - 24), 0);
      label.style.top = `${layout.y(row) + cut}px`;
      label.style.height = `${row.height - cut}px`;
      label.classList.toggle('matched', search !== '' && isCalled(row.track ?? row.group, search));
      label.classList.toggle('pinned', row.isPinned);
      label.querySelector('.fold')?.setAttribute('aria-expanded', String(!row.isCollapsed));
      label.querySelector('.pin')?.setAttribute('aria-pressed', String(row.isPinned));
    }
    const labels = [...this.shown.values()];
    const { children } = this.element;
    if (labels.length === children.length && labels.every((label, i) => label === children[i]))
      return;
    const focused = document.activeElement;
    this.element.replaceChildren(...labels);
    if (focused instanceof HTMLElement && this.element.contains(focused))
      focused.focus({ preventScroll: true });
  }

  private labelOf({ id, group, track }: Row): HTMLElement {
    const { layout, changed } = this.scene;
    const { name, note: given } = track ?? group;
    // A model has a track of each of these kinds.
    const note = track?.kind === 'requests' || track?.kind === 'batches' ? track.kind : given;
    const toggler = (face: SVGElement, verb: string, ids: 'toggled' | 'pinned'): HTMLElement =>
      button(face, `${verb} ${name} ${note}`.trim(), () => {
        layout.toggle(layout[ids], id);
        changed();
      });
    const fold = toggler(icon(chevron), 'Collapse or expand', 'toggled');
    fold.className = 'fold';
    fold.append(el('span', { class: 'name' }, name), el('span', { class: 'note' }, note));
    const label = el('div', { class: `label ${track?.kind ?? 'group'}` }, fold);
    label.addEventListener('focusin', () => {
      if (!label.querySelector(':focus-visible')) return;
      layout.showNeighboursOf(id);
      this.update();
      changed();
    });
    if (track) label.appendChild(toggler(icon(pin), 'Pin', 'pinned')).className = 'pin';
    return label;
  }
}
