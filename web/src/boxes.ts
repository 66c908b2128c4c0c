// Unpacks the boxes of a picture. A box is one event, or all those that are too narrow to part.
import type { Picture, Span } from './answers';
import { hueOf } from './palette';

export interface Name {
  text: string;
  hue: number;
}

export interface EventBox extends Span {
  name: Name;
  /** Of a sample, from the outermost frame. */
  stack: Name[];
  count: number;
  /** Only of a single event. */
  ordinal?: number;
  /** The share of the box that its events fill. */
  density: number;
  unfinished: boolean;
  /** It holds an event that the search would find. */
  matches: boolean;
}

/** The longest of the events that start together, as far as the screen can tell. */
export interface Bar extends Span {
  longest: number;
  count: number;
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

export function labelsOf({ labels, texts }: Picture): Name[][] {
  const names = texts.map((text) => ({ text, hue: hueOf(text) }));
  return labels.map((numbers) => numbers.flatMap((number) => names[number] ?? []));
}

export function eventBoxes(flat: number[], labels: Name[][]): EventBox[] {
  return unpack(flat, 6, ([start = 0, end = 0, label = 0, count = 0, extra = 0, flags = 0]) => {
    const [name = { text: '', hue: 0 }, ...stack] = labels[label] ?? [];
    return {
      start,
      end,
      name,
      stack,
      count,
      ordinal: count === 1 ? extra : undefined,
      density: count === 1 ? 1 : Math.min(extra / Math.max(end - start, 1), 1),
      unfinished: Boolean(flags & 1),
      matches: Boolean(flags & 2),
    };
  });
}

export function barsOf(flat: number[]): Bar[] {
  return unpack(flat, 4, ([start = 0, end = 0, longest = 0, count = 0]) => ({
    start,
    end,
    longest,
    count,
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
