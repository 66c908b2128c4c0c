// Every way to choose an event or a range.
import * as address from '../address';
import type { Arrow, Place, Span, Target, TraceEvent, Track } from '../answers';
import type { EventBox } from '../boxes';
import { clamp } from '../scale';
import { ask, covering, type Parameters } from '../server';
import { attempt } from '../waiting';
import { Panel } from './panel';
import type { Range, Scene } from './scene';

type Found = TraceEvent | null;

/** The order of a search. */
type Position = Place & { start: number };

/** How the view moves to a new selection. */
type Move = 'stay' | 'scroll' | 'reveal' | 'frame';

function eventAt({ lane, ordinal }: Place): Promise<Found> {
  return ordinal < 0 ? Promise.resolve(null) : ask('event', { lane, ordinal });
}

function nextAfter({ start, lane, ordinal }: Position, wish: Parameters): Promise<Found> {
  return ask('search', { ...wish, start, lane, ordinal });
}

/**
 * In a trace that has grown, late work may have moved an event to another lane. Its start may have
 * moved a little too, either way, as the clock became better known.
 */
async function findAgain(event: TraceEvent): Promise<Found> {
  const { start, role, name } = event;
  const atItsPlace = await eventAt(event);
  if (atItsPlace?.start === start && atItsPlace.name === name) return atItsPlace;
  const from = { start, lane: 0, ordinal: 0 };
  const neighbours = await Promise.all(
    [undefined, 1].map((backward) => nextAfter(from, { role, name, backward })),
  );
  const candidates = [atItsPlace, ...neighbours].filter(
    (each): each is TraceEvent => each?.name === name,
  );
  const distance = (each: TraceEvent): number => Math.abs(each.start - start);
  return candidates.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

export class Selector {
  readonly panel: Panel;
  /** Choices are made in turn, since each may start from the last. */
  private queue = Promise.resolve();
  private waiting = 0;
  private laterRefresh?: number;

  constructor(private readonly scene: Scene) {
    this.panel = new Panel(scene, {
      visit: (place) => this.choose('reveal', () => this.stepTo(place)),
      stepByName: (step) => this.stepByName(step),
    });
  }

  get isWaiting(): boolean {
    return this.waiting > 0;
  }

  /** Takes the selection from the address, where a link may also say what to look for. */
  restore(): void {
    const target = address.parsed('seek');
    const [lane, ordinal] = address.numbers('event');
    const range = address.span('range');
    address.remember({ seek: undefined });
    this.selectRange(
      range && !target ? { ...range, tracks: address.numbers('range').slice(2) } : undefined,
    );
    if (target) this.seek(target);
    else if (lane !== undefined && ordinal !== undefined)
      this.choose('stay', () => eventAt({ lane, ordinal }));
  }

  /** The trace has grown, and with it perhaps the selection. */
  refresh(): void {
    const { event } = this.scene;
    clearTimeout(this.laterRefresh);
    if (this.isWaiting || this.panel.isBusy) {
      // The answer that is under way may be from before, and the trace may not grow again.
      this.laterRefresh = setTimeout(() => this.refresh(), 100);
      return;
    }
    if (!event) {
      this.panel.show();
      return;
    }
    this.choose('stay', () => findAgain(event));
  }

  /** Without a range, this clears the selection. */
  selectRange(range?: Range): void {
    const { scene } = this;
    const inTrace = (time = 0): number => Math.round(clamp(time, 0, scene.trace.duration));
    const [start, end] = [inTrace(range?.start), inTrace(range?.end)];
    scene.event = undefined;
    scene.range = range && end > start ? { start, end, tracks: range.tracks } : undefined;
    if (scene.range) scene.isFollowing = false;
    this.panel.show();
    scene.changed();
  }

  /** Of several events in one box, a match of the search, or else the longest. */
  selectBox(lane: number, box: EventBox): void {
    const { ordinal } = box;
    this.choose('stay', async () => {
      if (ordinal !== undefined) return eventAt({ lane, ordinal });
      const wish = { text: this.scene.search, start: box.start, lane: 0, ordinal: 0 };
      const match = box.matches ? await ask('search', wish, [lane]) : null;
      return match ?? ask('longest', covering(box), [lane]);
    });
  }

  /** The longest frame, step or request in that time, and how it differs from a typical one. */
  selectBar(span: Span): void {
    const { series } = this.scene;
    if (!series) return;
    this.choose('frame', async () => {
      const { from, to } = covering(span);
      const found = await ask('slowest', { from, to }, series.lanes);
      if (!found) return null;
      this.beginStep();
      address.remember({ tab: 'contrast' });
      return found;
    });
  }

  /** Its longest event, or a counter's highest value. */
  selectTrack({ id, kind, name }: Track): void {
    this.choose('scroll', () =>
      ask('longest', { track: id, name: kind === 'counter' ? name : undefined }),
    );
  }

  /** Goes round at the ends of the trace. */
  search(
    text: string,
    isBackward: boolean,
    report: (outcome: 'found' | 'round' | 'none') => void,
  ): void {
    const wish = { text, backward: isBackward ? 1 : undefined };
    const edgeOf = (span: Span): Position => {
      const { from, to } = covering(span);
      return { start: isBackward ? to : from, lane: 0, ordinal: 0 };
    };
    this.choose('reveal', async () => {
      const { event, viewport } = this.scene;
      const next = await nextAfter(event ?? edgeOf(viewport), wish);
      const found = next ?? (await nextAfter(edgeOf(viewport.whole), wish));
      report(next ? 'found' : found ? 'round' : 'none');
      return found;
    });
  }

  stepByName(step: 1 | -1): void {
    this.choose('reveal', async () => {
      const { event } = this.scene;
      if (!event) return null;
      const { role, name } = event;
      return nextAfter(event, { role, name, backward: step < 0 ? 1 : undefined });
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

  /** A kernel goes before a copy that prepares it. */
  followFirst(...kinds: Arrow['kind'][]): void {
    this.choose('reveal', async () => {
      const arrows = this.scene.event?.arrows.filter(({ kind }) => kinds.includes(kind)) ?? [];
      const arrow = arrows.find(({ category }) => category === 'kernel') ?? arrows[0];
      return arrow ? this.stepTo(arrow) : null;
    });
  }

  private beginStep(): void {
    this.scene.save();
    address.beginStep();
  }

  private stepTo(place: Place): Promise<Found> {
    this.beginStep();
    return eventAt(place);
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

  private seek(given: Target): void {
    const { lane, ordinal, id } = given;
    if (lane !== undefined && ordinal !== undefined) {
      this.choose('reveal', () => eventAt({ lane, ordinal }));
      return;
    }
    this.choose('frame', async () => {
      const target = id === undefined ? given : await ask('locate', { id });
      if (!target) throw new Error(`no event has the id ${id ?? ''}`);
      const { name, called, role, pid, tid, start, end = start } = target;
      const span = start === undefined || end === undefined ? undefined : { start, end };
      const wish = { name, called, role, pid, tid, ...(span && covering(span)) };
      const found = await ask(name === undefined ? 'spanning' : 'longest', wish);
      if (found) return found;
      if (!span) throw new Error(`the timeline has no event named "${name ?? ''}"`);
      this.scene.viewport.frame(span);
      // A moment is marked as a range of one nanosecond, whose totals tell what was going on.
      const from = Math.min(span.start, this.scene.trace.duration - 1);
      this.selectRange({ start: from, end: Math.max(span.end, from + 1), tracks: [] });
      return null;
    });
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
    if (event.start !== scene.event?.start || event.name !== scene.event.name)
      scene.isFollowing = false;
    scene.event = event;
    scene.range = undefined;
    if (move === 'reveal' || move === 'frame') scene.viewport[move](event);
    if (move !== 'stay') scene.layout.scrollTo(event.lane);
    this.panel.show();
  }
}
