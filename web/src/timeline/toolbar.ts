// The controls above the timeline: search, the filter of tracks, what is shown, and zoom.
import type { Track } from '../answers';
import { action, button, checkbox, el } from '../dom';
import { shortened } from '../format';
import { isCalled } from './layout';
import type { Scene } from './scene';
import type { Selector } from './selector';

export class Toolbar {
  readonly element = el('div', { class: 'tools' });
  readonly input = el('input', {
    type: 'search',
    placeholder: 'Search',
    title: 'Names, arguments, threads and counters',
  });
  private readonly filter = el('input', {
    type: 'search',
    placeholder: 'Filter tracks',
    class: 'narrow',
  });
  private readonly status = el('span', { class: 'status', role: 'status' });
  private readonly tracks = el('span', { class: 'chips', 'aria-label': 'Matching tracks' });
  private readonly follow = checkbox('Follow', (isChecked) => {
    this.scene.isFollowing = isChecked;
    if (isChecked) this.scene.showNewest();
    this.scene.changed();
  });
  private readonly path = checkbox('Critical path', (isChecked) => {
    this.scene.showsPath = isChecked;
    this.scene.changed();
  });
  private readonly stacks = checkbox('Whole stacks', (isChecked) => {
    this.scene.layout.showsWholeStacks = isChecked;
    this.rearrange();
  });
  private listedFor = '';
  private outcome = '';

  constructor(
    private readonly scene: Scene,
    private readonly selector: Selector,
  ) {
    const { viewport, layout } = scene;
    this.input.oninput = () => {
      scene.search = this.input.value;
      this.outcome = '';
      scene.changed();
    };
    this.filter.oninput = () => {
      layout.filter = this.filter.value;
      this.rearrange();
    };
    for (const input of [this.input, this.filter])
      input.onkeydown = (event) => this.leave(input, event);
    this.element.append(
      this.input,
      button('‹', 'Previous match', () => this.search(true)),
      button('›', 'Next match', () => this.search(false)),
      this.tracks,
      this.status,
      this.filter,
      this.stacks.label,
      this.path.label,
      this.follow.label,
      button('−', 'Zoom out', () => viewport.zoom(2, viewport.width / 2)),
      button('+', 'Zoom in', () => viewport.zoom(0.5, viewport.width / 2)),
      button('Fit all', 'Fit all', () => viewport.show(viewport.whole)),
    );
  }

  update(): void {
    const { search, isFollowing, showsPath, hasPath, trace, layout, pictures } = this.scene;
    if (this.input.value !== search) this.input.value = search;
    if (this.filter.value !== layout.filter) this.filter.value = layout.filter;
    const hasStacks = layout.tracks.some(({ lanes }) => lanes.some(({ depth = 0 }) => depth > 1));
    for (const [{ input, label }, isOffered, isChecked] of [
      [this.follow, trace.recording, isFollowing],
      [this.path, hasPath, showsPath],
      [this.stacks, hasStacks, layout.showsWholeStacks],
    ] as const) {
      label.hidden = !isOffered;
      input.checked = isChecked;
    }
    const caution = pictures.isSearchPartial ? 'Zoom in to see all matches in arguments' : '';
    const emptiness = trace.timeless
      ? 'This profile has no times; see its flame graphs.'
      : 'This trace has no events.';
    this.status.textContent =
      trace.groups.length === 0
        ? emptiness
        : layout.rows.length === 0
          ? 'No track passes the filter'
          : this.outcome || caution;
    if (this.listedFor !== search) this.listTracks();
  }

  /** A text that no event has may be the name of a thread or a counter. */
  search(isBackward: boolean): void {
    const { scene, selector } = this;
    if (scene.search === '') return;
    this.outcome = 'Searching…';
    selector.search(scene.search, isBackward, (outcome) => {
      const [track] = outcome === 'none' ? this.matchingTracks() : [];
      if (track) selector.selectTrack(track);
      const round = `Went round to the ${isBackward ? 'last' : 'first'}`;
      this.outcome = { found: '', round, none: track ? '' : 'No match' }[outcome];
    });
  }

  private rearrange(): void {
    this.scene.layout.arrange();
    this.scene.changed();
  }

  /** After Enter or Escape, keys go to the timeline again. */
  private leave(input: HTMLInputElement, event: KeyboardEvent): void {
    if (event.key !== 'Enter' && event.key !== 'Escape') return;
    if (event.key === 'Enter' && input === this.input) this.search(event.shiftKey);
    if (event.key === 'Escape') {
      input.value = '';
      input.dispatchEvent(new Event('input'));
    }
    input.blur();
  }

  private matchingTracks(): Track[] {
    const { search, layout } = this.scene;
    return search === '' ? [] : layout.tracks.filter((track) => isCalled(track, search));
  }

  private listTracks(): void {
    this.listedFor = this.scene.search;
    const chips = this.matchingTracks()
      .slice(0, 3)
      .map((track) =>
        action(
          shortened(track.name, 24),
          () => this.selector.selectTrack(track),
          `Go to ${track.name} ${track.note}`.trim(),
        ),
      );
    this.tracks.replaceChildren(...chips);
  }
}
