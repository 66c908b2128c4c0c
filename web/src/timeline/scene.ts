// All that the timeline shows. Input changes it, painters read it, and the address stores it.
import * as address from '../address';
import type { Span, Trace, TraceEvent } from '../answers';
import { covering } from '../server';
import { Layout } from './layout';
import { Pictures } from './pictures';
import { Viewport } from './viewport';

export interface Range extends Span {
  /** The ids of its first and last row; none, for all rows. */
  rows: number[];
}

export class Scene {
  readonly layout = new Layout();
  readonly viewport: Viewport;
  readonly pictures: Pictures;
  event?: TraceEvent;
  range?: Range;
  /** Names without this text are dimmed. */
  search = '';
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
    this.layout.arrange(trace.groups);
  }

  grow(trace: Trace): void {
    const wasWhole = this.viewport.start <= 0;
    this.trace = trace;
    this.viewport.duration = trace.duration;
    this.layout.arrange(trace.groups);
    this.pictures.expire();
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
    const { viewport, layout, event, range } = this;
    const isWhole = viewport.start <= 0 && viewport.end >= this.trace.duration;
    const ends = (span: Span): number[] => Object.values(covering(span));
    address.remember({
      time: isWhole || this.isFollowing ? undefined : address.list(ends(viewport)),
      event: event && address.list([event.lane, event.ordinal]),
      range: range && address.list([...ends(range), ...range.rows]),
      pinned: address.list(layout.pinned),
      toggled: address.list(layout.toggled),
      scroll: Math.round(layout.scrollTop) || undefined,
      search: this.search || undefined,
    });
  }

  /** All but the selection, which takes a question to the server. */
  restore(): void {
    const { viewport, layout } = this;
    layout.pinned = new Set(address.numbers('pinned'));
    layout.toggled = new Set(address.numbers('toggled'));
    layout.scrollTop = address.numbers('scroll')[0] ?? 0;
    layout.arrange();
    this.search = address.text('search') ?? '';
    const [start, end] = address.numbers('time');
    if (start !== undefined && end !== undefined) viewport.show({ start, end });
    else if (!this.isFollowing) viewport.show(viewport.whole);
  }
}
