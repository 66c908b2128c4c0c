// Unpacks the boxes of a picture. A box is one event, or all those that are too narrow to part.
import type { Span } from './answers';
import { hueOf } from './palette';

export interface Name {
  text: string;
  hue: number;
}

export interface EventBox extends Span {
  name: Name;
  count: number;
  /** Only of a single event. */
  ordinal?: number;
  /** The share of the box that its events fill. */
  density: number;
  unfinished: boolean;
}

export interface LevelBox extends Span {
  low: number;
  high: number;
  last: number;
}

function unpack<Box>(flat: number[], stride: number, make: (fields: number[]) => Box): Box[] {
  const length = flat.length / stride;
  return Array.from({ length }, (_, i) => make(flat.slice(i * stride, (i + 1) * stride)));
}

export function named(text: string): Name {
  return { text, hue: hueOf(text) };
}

export function eventBoxes(flat: number[], names: Name[]): EventBox[] {
  return unpack(flat, 6, ([start = 0, end = 0, name = 0, count = 0, extra = 0, unfinished]) => ({
    start,
    end,
    name: names[name] ?? named(''),
    count,
    ordinal: count === 1 ? extra : undefined,
    density: count === 1 ? 1 : Math.min(extra / Math.max(end - start, 1), 1),
    unfinished: Boolean(unfinished),
  }));
}

export function levelBoxes(flat: number[]): LevelBox[] {
  return unpack(flat, 5, ([start = 0, end = 0, low = 0, high = 0, last = 0]) => ({
    start,
    end,
    low,
    high,
    last,
  }));
}

/** A counter keeps its value until its next sample, or the end of its process. */
export function levelAt(boxes: LevelBox[], time: number): LevelBox | undefined {
  if (time > (boxes.at(-1)?.end ?? 0)) return undefined;
  return boxes.filter((box) => box.start <= time).at(-1);
}
