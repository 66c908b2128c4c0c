// Draws the boxes of one lane.
import type { Lane, Role, Span, Track } from '../answers';
import type { EventBox, LevelBox } from '../boxes';
import { bytes, count, duration, shortened } from '../format';
import { hueOf, type Palette } from '../palette';
import { clamp } from '../scale';
import { clipped, fillRect, type Pen, type Rect } from './canvas';
import { frameHeight, type Strip, tracksOf } from './layout';
import { stackRows } from './stacks';
import type { Viewport } from './viewport';

const narrowestLabel = 28;

export function levelText(track: Track | undefined, value: number): string {
  return /\bbytes\b/.test(track?.name ?? '') ? bytes(value) : count(value);
}

/** At least a pixel wide, and cut off near the edges, since a canvas loses precision far away. */
export function rectOf(viewport: Viewport, span: Span, y: number, height: number): Rect {
  const left = clamp(viewport.x(span.start), -10, viewport.width + 10);
  const right = clamp(viewport.x(span.end), -10, viewport.width + 10);
  return [left, y, Math.max(right - left, 1), height];
}

function isRunnable({ name }: EventBox, role: Role): boolean {
  return role === 'waits' && name.text.startsWith('preempted');
}

export function nameOf(box: EventBox, role: Role): string {
  if (role !== 'waits') return box.name.text;
  return `${isRunnable(box, role) ? 'runnable' : 'waiting'}, ${box.name.text}`;
}

/** From when to when the states of a thread are known. */
export function lifeOf({ row, lane }: Strip): Span {
  const { lanes = [] } = tracksOf(row).find((track) => track.lanes.includes(lane)) ?? {};
  return {
    start: Math.min(...lanes.map(({ start }) => start ?? Infinity)),
    end: Math.max(...lanes.map(({ end }) => end ?? -Infinity)),
  };
}

function labelOf(box: EventBox, role: Role): string {
  const length = role === 'frames' ? ` ${duration(box.end - box.start)}` : '';
  return nameOf(box, role) + length + (box.unfinished ? ' (unfinished)' : '');
}

export class LanePainter {
  constructor(
    private readonly pen: Pen,
    private readonly palette: Palette,
    private readonly viewport: Viewport,
    private readonly isSearching: boolean,
  ) {}

  events(role: Role, y: number, height: number, boxes: EventBox[]): void {
    for (const box of boxes) {
      if (box.end < this.viewport.start || box.start > this.viewport.end) continue;
      const rect = rectOf(this.viewport, box, y, height - 1);
      const isDimmed = this.isSearching && !box.matches;
      if (role === 'marks') this.mark(rect, isDimmed ? this.palette.line : this.palette.accent);
      else this.bar(rect, box, role, isDimmed);
    }
    if (!this.isSearching || role === 'samples') return;
    // A match that is a hair wide must stand out from its neighbours.
    for (const box of boxes.filter(({ matches }) => matches)) {
      const [x, , width] = rectOf(this.viewport, box, y, 0);
      if (box.count > 1 || width < 3)
        fillRect(this.pen, this.palette.second, 1, x, y, Math.max(width, 3), height - 1);
    }
  }

  /** A thread runs while it does not wait, except in the gaps, of which nothing is known. */
  states(strip: Strip, y: number, waits: EventBox[], gaps: Span[]): void {
    const { pen, palette, viewport } = this;
    const rect = (span: Span): Rect => rectOf(viewport, span, y, strip.height - 1);
    fillRect(pen, this.isSearching ? palette.line : palette.running, 1, ...rect(lifeOf(strip)));
    for (const gap of gaps) pen.clearRect(...rect(gap));
    for (const wait of waits) fillRect(pen, palette.paper, wait.density, ...rect(wait));
    this.events('waits', y, strip.height, waits);
  }

  stacks({ height }: Strip, y: number, samples: EventBox[]): void {
    const rows = Math.max(Math.floor(height / frameHeight), 1);
    const pixel = this.viewport.length / this.viewport.width;
    stackRows(samples, rows, pixel).forEach((boxes, row) =>
      this.events('samples', y + row * frameHeight, height / rows, boxes),
    );
  }

  levels({ lane, row, height }: Strip, y: number, boxes: LevelBox[]): void {
    const { pen, palette } = this;
    const colour = palette.ofHue(hueOf(row.track?.name ?? ''));
    const yOf = levelScale(lane, y, height);
    const [area, outline] = [new Path2D(), new Path2D()];
    const step = (span: Span, low: number, high: number): void => {
      const [x, , width] = rectOf(this.viewport, span, 0, 0);
      area.rect(x, Math.min(yOf(high), yOf(0)), width, Math.abs(yOf(0) - yOf(high)));
      outline.rect(x, yOf(high) - 0.5, width, yOf(low) - yOf(high) + 1.5);
    };
    boxes.forEach((box, i) => {
      if (box.low < box.high) step(box, box.low, box.high);
      const start = box.low < box.high ? box.end : box.start;
      step({ start, end: boxes[i + 1]?.start ?? box.end }, box.last, box.last);
    });
    pen.fillStyle = colour;
    pen.fill(outline);
    pen.globalAlpha = 0.5;
    pen.fill(area);
    pen.globalAlpha = 1;
    pen.fillStyle = palette.faint;
    if (!row.isCollapsed) pen.fillText(levelText(row.track, lane.high ?? 0), 4, y + 6);
  }

  private bar(rect: Rect, box: EventBox, role: Role, isDimmed: boolean): void {
    const { pen, palette } = this;
    const [x, y, width, height] = rect;
    const own = isRunnable(box, role) ? palette.second : palette.ofHue(box.name.hue);
    const colour = role === 'gaps' ? palette.alarm : isDimmed ? palette.line : own;
    // Most threads mostly wait, which must not outshine the work.
    const isFaint = role === 'gaps' || role === 'waits';
    const faintness = (isRunnable(box, role) ? 0.7 : 0.3) * box.density;
    const alpha = isFaint ? faintness : box.end > box.start ? 0.55 + 0.45 * box.density : 1;
    // A hair of space parts neighbours of one colour.
    fillRect(pen, colour, alpha, x, y, width > 4 ? width - 1 : width, height);
    if (role === 'gaps') this.hatch(rect, palette.alarm);
    else if (box.unfinished) this.hatch(rect, palette.paper);
    if (width < narrowestLabel || height < 11 || box.count > 1) return;
    const left = Math.max(x, 0) + 4;
    pen.fillStyle = isDimmed ? palette.faint : palette.ink;
    pen.fillText(this.fitted(labelOf(box, role), x + width - left - 3), left, y + height / 2 + 0.5);
  }

  private mark([x, y, , height]: Rect, colour: string): void {
    const { pen } = this;
    pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(x, y + height);
    pen.lineTo(x - height / 2, y);
    pen.lineTo(x + height / 2, y);
    pen.fill();
  }

  private hatch(rect: Rect, colour: string): void {
    const { pen } = this;
    const [x, y, width, height] = rect;
    clipped(pen, rect, () => {
      pen.beginPath();
      for (let left = x - height; left < x + width; left += 7) {
        pen.moveTo(left, y + height);
        pen.lineTo(left + height, y);
      }
      pen.strokeStyle = colour;
      pen.globalAlpha = 0.55;
      pen.lineWidth = 2;
      pen.stroke();
    });
  }

  private fitted(text: string, room: number): string {
    const { width } = this.pen.measureText(text);
    if (width <= room) return text;
    return shortened(text, Math.floor((text.length * (room - 8)) / width));
  }
}

/** The scale is that of the whole trace, so that panning does not change it. It includes zero. */
function levelScale({ low = 0, high = 0 }: Lane, y: number, height: number): (v: number) => number {
  const [bottom, top] = [Math.min(low, 0), Math.max(high, 0)];
  return (value) => y + height - 1 - ((value - bottom) / (top - bottom || 1)) * (height - 2);
}
