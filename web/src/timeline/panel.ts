// The panel under the timeline, which describes the selection.
import * as address from '../address';
import type { Instances, Part, Place, Role, TraceEvent, Track } from '../answers';
import { button, type Child, el, note } from '../dom';
import { count, duration, moment, shortened } from '../format';
import { toFlames, toRequest } from '../leads';
import { elementsOf } from '../parts';
import { ask, covering } from '../server';
import { fill } from '../waiting';
import { eventDetails } from './details';
import { help } from './help';
import { instancesOf } from './instances';
import type { Range, Scene } from './scene';

export interface Moves {
  visit: (place: Place) => void;
  stepByName: (step: 1 | -1) => void;
}

const tabTitles = {
  event: 'Event',
  inside: 'Inside',
  contrast: 'Against a typical one',
  instances: 'All of this name',
};
type Tab = keyof typeof tabTitles;

const containers: Role[] = ['zones', 'frames', 'requests', 'batches'];

function tabsOf({ role }: TraceEvent): Tab[] {
  if (role === 'counter' || role === 'samples') return ['event'];
  return containers.includes(role)
    ? ['event', 'inside', 'contrast', 'instances']
    : ['event', 'instances'];
}

/** Each table stands beside the last, with its heading and its notes. */
function sideBySide(parts: Part[], whenEmpty: string, invitation?: string): Child[] {
  const sections: HTMLElement[] = [];
  const before: HTMLElement[] = [];
  for (const element of elementsOf(parts, invitation)) {
    if (element instanceof HTMLHeadingElement) sections.push(el('section'));
    if (sections.length === 0) before.push(element);
    else sections.at(-1)?.append(element);
  }
  return parts.length === 0
    ? [note(whenEmpty)]
    : [...before, el('div', { class: 'totals' }, ...sections)];
}

function laneIds(tracks: Track[]): number[] {
  return tracks.flatMap(({ lanes }) => lanes.map(({ id }) => id));
}

export class Panel {
  readonly element = el('section', { class: 'details', 'aria-label': 'Selection', tabindex: 0 });
  private readonly title = el('h2');
  private readonly rank = el('output', { class: 'rank', 'aria-label': 'Which of its name' });
  private readonly stepper: HTMLElement;
  private readonly tabs = el('nav', { 'aria-label': 'About the selection' });
  private readonly body = el('div');
  /** What the body was last given, before the user sorted it. */
  private given?: { text: string; children: Child[] };

  constructor(
    private readonly scene: Scene,
    private readonly moves: Moves,
  ) {
    const previous = button('‹', 'Previous of this name', () => moves.stepByName(-1));
    const next = button('›', 'Next of this name', () => moves.stepByName(1));
    this.stepper = el('span', { class: 'stepper' }, previous, this.rank, next);
    this.element.append(
      el('div', { class: 'head' }, this.title, this.stepper, this.tabs),
      this.body,
    );
  }

  get isBusy(): boolean {
    return this.element.querySelector('[aria-busy]') !== null;
  }

  show(): void {
    const { event, range } = this.scene;
    this.stepper.hidden = !event || event.role === 'counter';
    if (event) {
      this.showEvent(event);
      return;
    }
    if (range) {
      this.showRange(range);
      return;
    }
    this.entitle('Click an event, or drag across a range');
    fill(this.tabs, []);
    this.given = undefined;
    fill(this.body, help());
  }

  /** What has not changed as a trace grew stays, as the user has sorted and filtered it. */
  private fillBody(subject: unknown, content: Promise<Child[]>): void {
    const kept = content.then((children) => {
      const texts = children.map((child) =>
        typeof child === 'string' ? child : child.textContent,
      );
      const text = JSON.stringify([subject, texts]);
      if (text !== this.given?.text) this.given = { text, children };
      return this.given.children;
    });
    fill(this.body, kept);
  }

  private entitle(text: string): void {
    this.title.textContent = shortened(text, 100);
    this.title.title = text;
  }

  private showRange(range: Range): void {
    const lanes = laneIds(this.scene.layout.tracks.filter(({ id }) => range.tracks.includes(id)));
    this.entitle(`${duration(range.end - range.start)} from ${moment(range.start)}`);
    fill(this.tabs, [address.link(toFlames(range, range.tracks), 'Flame graph of this range')]);
    this.fillBody(
      range,
      ask('totals', covering(range), lanes).then((parts) => sideBySide(parts, 'No events.')),
    );
  }

  private showEvent(event: TraceEvent): void {
    const { lane, ordinal, role } = event;
    const owner = this.scene.layout.ownerOf(lane);
    const tracks = (role === 'zones' ? owner && [owner.track] : owner?.group.tracks) ?? [];
    const all = tabsOf(event);
    const chosen = all.find((tab) => tab === address.text('tab')) ?? 'event';
    const instances =
      role === 'counter' ? Promise.resolve(null) : ask('instances', { lane, ordinal });

    this.entitle(event.name);
    fill(
      this.rank,
      instances.then((its) => (its ? [`${count(its.rank)} of ${count(its.count)}`] : [])),
    );
    const tabs = all.map((tab) => {
      const control = button(tabTitles[tab], tabTitles[tab], () => {
        address.remember({ tab: tab === 'event' ? undefined : tab });
        this.show();
      });
      control.setAttribute('aria-current', String(tab === chosen));
      return control;
    });
    const flames = address.link(
      toFlames(
        event,
        tracks.map(({ id }) => id),
      ),
      'Flame graph',
    );
    const story = event.request && address.link(toRequest(event.request), 'Its story');
    fill(this.tabs, [...tabs, story || (containers.includes(role) ? flames : '')]);
    this.fillBody([lane, ordinal, chosen], this.contentOf(chosen, event, tracks, instances));
  }

  /** `tracks` are those on which anything counts as inside the event. */
  private async contentOf(
    tab: Tab,
    event: TraceEvent,
    tracks: Track[],
    instances: Promise<Instances | null>,
  ): Promise<Child[]> {
    const { lane, ordinal, role, below } = event;
    if (tab === 'event')
      return eventDetails(event, this.scene.layout.ownerOf(lane)?.track, this.moves.visit);
    if (tab === 'instances') return instancesOf(event, await instances, this.moves.visit);
    if (tab === 'contrast')
      return sideBySide(
        await ask('contrast', { lane, ordinal }),
        'No other has this name.',
        'Show that one',
      );

    const own = tracks.flatMap(({ lanes }) =>
      lanes.filter((each) => each.role === 'samples' || each.role === 'waits'),
    );
    const others = laneIds(tracks.filter(({ kind }) => kind === 'thread' || kind === 'queue'));
    const lanes =
      role === 'zones'
        ? [below, ...own.map(({ id }) => id)]
        : role === 'requests'
          ? [below]
          : [0, ...others];
    return sideBySide(await ask('totals', covering(event), lanes), 'Nothing lies inside it.');
  }
}
