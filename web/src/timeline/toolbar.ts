// The controls above the timeline: search, zoom, and following a recording.
import { button, el } from '../dom';
import type { Scene } from './scene';
import type { Selector } from './selector';

export class Toolbar {
  readonly element = el('div', { class: 'tools' });
  readonly input = el('input', { type: 'search', placeholder: 'Search names' });
  private readonly status = el('span', { class: 'status', role: 'status' });
  private readonly follow = el('input', { type: 'checkbox' });
  private readonly followLabel = el('label', {}, this.follow, ' Follow');

  constructor(
    private readonly scene: Scene,
    private readonly selector: Selector,
  ) {
    const { viewport } = scene;
    this.input.oninput = () => {
      scene.search = this.input.value;
      this.status.textContent = '';
      scene.changed();
    };
    this.input.onkeydown = ({ key, shiftKey }) => {
      if (key === 'Enter') this.search(shiftKey);
      if (key !== 'Escape') return;
      scene.search = '';
      scene.changed();
      this.input.blur();
    };
    this.follow.onchange = () => {
      scene.isFollowing = this.follow.checked;
      if (scene.isFollowing) scene.showNewest();
    };
    this.element.append(
      this.input,
      button('‹', 'Previous match', () => this.search(true)),
      button('›', 'Next match', () => this.search(false)),
      this.status,
      this.followLabel,
      button('−', 'Zoom out', () => viewport.zoom(2, viewport.width / 2)),
      button('+', 'Zoom in', () => viewport.zoom(0.5, viewport.width / 2)),
      button('Fit all', 'Fit all', () => viewport.show(viewport.whole)),
    );
  }

  update(): void {
    const { search, isFollowing, trace } = this.scene;
    if (this.input.value !== search) this.input.value = search;
    this.follow.checked = isFollowing;
    if (trace.groups.length === 0) this.status.textContent = 'This trace has no events.';
    this.followLabel.hidden = !trace.recording;
  }

  search(isBackward: boolean): void {
    if (this.scene.search === '') return;
    this.status.textContent = 'Searching…';
    this.selector.search(this.scene.search, isBackward, (text) => (this.status.textContent = text));
  }
}
