// All that the timeline shows. Input changes it, painters read it, and the address stores it.
import * as address from '../address';
import type { Lane, Span, Trace, TraceEvent } from '../answers';
import { covering } from '../server';
import { lanesIn, Layout, type Row } from './layout';
import { Pictures } from './pictures';
import { Bars, type Series, seriesOf } from './series';
import { Viewport } from './viewport';

export interface Range extends Span {
  /** Their ids; none, for all. */
  tracks: number[];
}

export class Scene {
  readonly layout = new Layout();
  readonly viewport: Viewport;
  readonly pictures: Pictures;
  /** Those on screen, and those of the whole trace. */
  readonly bars: Bars;
  readonly allBars: Bars;
  allSeries: Series[];
  seriesName?: string;
  event?: TraceEvent;
  range?: Range;
  /** Events without this text are dimmed. */
  search = '';
  showsPath = false;
  /** Whether the view moves on with a trace that is being recorded. */
  isFollowing: boolean;

  constructor(
    public trace: Trace,
    readonly changed: () => void,
  ) {
    this.isFollowing = trace.recording;
    this.viewport = new Viewport(trace.duration, () => {
      this.isFollowing &&= this.viewport.end >= this.trace.duration;
      changed();
    });
    this.pictures = new Pictures(changed);
    this.bars = new Bars(changed);
    this.allBars = new Bars(changed);
    this.allSeries = seriesOf(trace);
    this.layout.arrange(trace.groups);
  }

  get series(): Series | undefined {
    return this.allSeries.find(({ name }) => name === this.seriesName) ?? this.allSeries[0];
  }

  get hasPath(): boolean {
    return this.layout.tracks.some(({ lanes }) => lanes.some(({ role }) => role === 'path'));
  }

  get isWaiting(): boolean {
    return [this.pictures, this.bars, this.allBars].some(({ isWaiting }) => isWaiting);
  }

  /** Asks for whatever is on screen and has not been asked for. */
  fetch(): void {
    const { layout, viewport, series } = this;
    const rows = layout.visibleRows();
    const lanes = new Set([
      ...layout.visibleStrips(rows).map(({ lane }) => lane),
      ...rows.flatMap((row) => this.gapLanesOf(row)),
      ...(this.showsPath ? rows.flatMap((row) => lanesIn(row, 'path')) : []),
    ]);
    this.pictures.update(viewport, [...lanes], this.search);
    this.bars.update(series, viewport, viewport);
    this.allBars.update(series, viewport.whole, viewport);
  }

  /** The stretches on screen in which the trace does not tell all that the row's thread did. */
  gapsOf(row: Row): Span[] {
    return this.gapLanesOf(row).flatMap(({ id }) => this.pictures.events.get(id) ?? []);
  }

  grow(trace: Trace): void {
    const wasWhole = this.viewport.start <= 0;
    this.trace = trace;
    this.viewport.duration = trace.duration;
    this.allSeries = seriesOf(trace);
    this.layout.arrange(trace.groups);
    for (const answers of [this.pictures, this.bars, this.allBars]) answers.expire();
    if (this.isFollowing) this.showNewest(wasWhole);
    this.changed();
  }

  /** Keeps the scale, unless all is to be shown. */
  showNewest(isWhole = false): void {
    const { viewport } = this;
    const end = this.trace.duration + viewport.length / 100;
    viewport.show(isWhole ? viewport.whole : { start: end - viewport.length, end });
  }

  save(): void {
    const { viewport, layout, event, range, trace } = this;
    const isWhole = viewport.start <= 0 && viewport.end >= trace.duration && !trace.recording;
    const ends = (span: Span): number[] => Object.values(covering(span));
    const flag = (isSet: boolean): 1 | undefined => (isSet ? 1 : undefined);
    address.remember({
      time: isWhole ? undefined : address.list(ends(viewport)),
      follow: flag(this.isFollowing && trace.recording),
      event: event && address.list([event.lane, event.ordinal]),
      range: range && address.list([...ends(range), ...range.tracks]),
      pinned: address.list(layout.pinned),
      toggled: address.list(layout.toggled),
      scroll: Math.round(layout.scrollTop) || undefined,
      search: this.search || undefined,
      filter: layout.filter || undefined,
      series: this.seriesName,
      path: flag(this.showsPath),
      stacks: flag(layout.showsWholeStacks),
    });
  }

  /** All but the selection, which takes a question to the server. */
  restore(): void {
    const { viewport, layout } = this;
    layout.pinned = new Set(address.numbers('pinned'));
    layout.toggled = new Set(address.numbers('toggled'));
    layout.scrollTop = address.numbers('scroll')[0] ?? 0;
    layout.filter = address.text('filter') ?? '';
    layout.showsWholeStacks = address.text('stacks') !== undefined;
    layout.arrange();
    this.search = address.text('search') ?? '';
    this.seriesName = address.text('series');
    this.showsPath = address.text('path') !== undefined && this.hasPath;
    const time = address.span('time');
    viewport.show(time ?? viewport.whole);
    this.isFollowing = this.trace.recording && (!time || address.text('follow') !== undefined);
    if (this.isFollowing) this.showNewest(viewport.start <= 0);
  }

  private gapLanesOf(row: Row): Lane[] {
    if (!row.strips.some(({ lane }) => lane.role === 'waits')) return [];
    const ofAll = this.trace.groups[0]?.tracks.filter(({ kind }) => kind === 'gaps') ?? [];
    return [...lanesIn(row, 'gaps'), ...ofAll.flatMap(({ lanes }) => lanes)];
  }
}
