// Every way to choose an event or a range, and the panel that then describes it.
import * as address from '../address';
import type { Arrow, Place, Span, TraceEvent } from '../answers';
import type { EventBox } from '../boxes';
import { el } from '../dom';
import { ask, covering, type Parameters } from '../server';
import { attempt, fill } from '../waiting';
import { eventDetails, help, rangeDetails } from './details';
import type { Range, Scene } from './scene';

type Found = TraceEvent | null;

/** The order of a search. */
type Position = Place & { start: number };

/** How the view moves to a new selection. */
type Move = 'stay' | 'reveal' | 'frame';

function eventAt({ lane, ordinal }: Place): Promise<Found> {
  return ordinal < 0 ? Promise.resolve(null) : ask('event', { lane, ordinal });
}

export class Selector {
  readonly panel = el('section', { class: 'details', 'aria-label': 'Selection', tabindex: 0 });
  /** Choices are made in turn, since each may start from the last. */
  private queue = Promise.resolve();
  private waiting = 0;

  constructor(private readonly scene: Scene) {}

  get isWaiting(): boolean {
    return this.waiting > 0;
  }

  /** Takes the selection from the address, where a link may also say what to look for. */
  restore(): void {
    const name = address.text('seek');
    const [lane, ordinal] = address.numbers('event');
    const [start, end, ...rows] = address.numbers(name === undefined ? 'range' : 'within');
    const range = start === undefined || end === undefined ? undefined : { start, end, rows };
    address.remember({ seek: undefined, within: undefined });
    this.selectRange(name === undefined ? range : undefined);
    if (name !== undefined) this.seek(name, range);
    else if (lane !== undefined && ordinal !== undefined)
      this.choose('stay', () => eventAt({ lane, ordinal }));
  }

  /** Without a range, this clears the selection. */
  selectRange(range?: Range): void {
    const { scene } = this;
    scene.event = undefined;
    scene.range = range && range.end > range.start ? range : undefined;
    fill(this.panel, scene.range ? rangeDetails(scene.range, this.lanesOf(scene.range)) : help());
    scene.changed();
  }

  /** Of several events in one box, the longest. */
  selectBox(lane: number, box: EventBox): void {
    const { ordinal } = box;
    this.choose('stay', () =>
      ordinal === undefined ? ask('longest', covering(box), [lane]) : eventAt({ lane, ordinal }),
    );
  }

  /** Goes round at the ends of the trace. */
  search(text: string, isBackward: boolean, report: (outcome: string) => void): void {
    const wish: Parameters = isBackward ? { text, backward: 1 } : { text };
    const after = ({ start, lane, ordinal }: Position): Promise<Found> =>
      ask('search', { ...wish, start, lane, ordinal });
    const edgeOf = (span: Span): Position => {
      const { from, to } = covering(span);
      return { start: isBackward ? to : from, lane: 0, ordinal: 0 };
    };
    this.choose('reveal', async () => {
      const { event, viewport } = this.scene;
      const next = await after(event ?? edgeOf(viewport));
      const found = next ?? (await after(edgeOf(viewport.whole)));
      report(next ? '' : found ? `Went round to the ${isBackward ? 'last' : 'first'}` : 'No match');
      return found;
    });
  }

  stepAlong(step: 1 | -1): void {
    this.choose('reveal', () => {
      const { event } = this.scene;
      return event ? eventAt({ ...event, ordinal: event.ordinal + step }) : this.across(1);
    });
  }

  stepAcross(step: 1 | -1): void {
    this.choose('reveal', () => this.across(step));
  }

  followFirst(...kinds: Arrow['kind'][]): void {
    this.choose('reveal', async () => {
      const arrow = this.scene.event?.arrows.find(({ kind }) => kinds.includes(kind));
      return arrow ? eventAt(arrow) : null;
    });
  }

  /** The longest event in the nearest lane that has one beside the selection, or else on screen. */
  private async across(step: 1 | -1): Promise<Found> {
    const { layout, viewport, event } = this.scene;
    const strips = event ? layout.rows.flatMap((row) => row.strips) : layout.visibleStrips();
    const lanes = strips.map((strip) => strip.lane.id);
    if (step < 0) lanes.reverse();
    const next = lanes.indexOf(event?.lane ?? 0) + 1;
    for (const lane of lanes.slice(next, next + 300)) {
      const found = await ask('longest', covering(event ?? viewport), [lane]);
      if (found) return found;
    }
    return null;
  }

  private seek(name: string, range?: Range): void {
    this.choose('frame', async () => {
      const window = range ? covering(range) : {};
      const found = await (name === ''
        ? ask('spanning', window)
        : ask('longest', { name, ...window }));
      if (found) return found;
      if (!range) throw new Error(`the timeline has no event named "${name}"`);
      this.scene.viewport.frame(range);
      this.selectRange(range);
      return null;
    });
  }

  /** A collapsed group stands for all its tracks. */
  private lanesOf(range: Range): number[] | undefined {
    if (range.rows.length === 0) return undefined;
    return this.scene.layout
      .rowsBetween(range.rows)
      .flatMap(({ track, group, isCollapsed }) => track ?? (isCollapsed ? group.tracks : []))
      .flatMap((track) => track.lanes.map(({ id }) => id));
  }

  /** If it finds nothing, the selection stays. */
  private choose(move: Move, find: () => Promise<Found>): void {
    ++this.waiting;
    this.scene.changed();
    const turn = this.queue
      .then(find)
      .then((event) => {
        if (event) this.show(event, move);
      })
      .finally(() => {
        --this.waiting;
        this.scene.changed();
      });
    attempt(turn);
    this.queue = turn.catch(() => undefined);
  }

  private show(event: TraceEvent, move: Move): void {
    const { scene } = this;
    const { layout, viewport } = scene;
    scene.event = event;
    scene.range = undefined;
    scene.isFollowing = false;
    if (move !== 'stay') {
      viewport[move](event);
      layout.scrollTo(event.lane);
    }
    const follow = (arrow: Arrow): void => this.choose('reveal', () => eventAt(arrow));
    fill(this.panel, eventDetails(event, layout.ownerOf(event.lane)?.track, follow));
  }
}
