// Arithmetic of axes.
import type { Span } from './answers';

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

export function between(a: number, b: number): Span {
  return { start: Math.min(a, b), end: Math.max(a, b) };
}

/** Round values within the span, at most `most` steps apart from its ends. */
export function ticks({ start, end }: Span, most: number): { step: number; values: number[] } {
  const least = Math.max((end - start) / Math.max(most, 1), 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(start / step);
  const length = Math.max(Math.floor(end / step) - first + 1, 0);
  return { step, values: Array.from({ length }, (_, i) => (first + i) * step) };
}

/** The same for an axis of logarithms. */
export function logTicks(span: Span, most: number): number[] {
  const values: number[] = [];
  for (let power = 1; power <= span.end; power *= 10) values.push(power, 2 * power, 5 * power);
  const inside = values.filter((value) => value >= span.start && value <= span.end);
  if (inside.length < 3) return ticks(span, most - 1).values;
  return inside.length <= most ? inside : inside.filter((value) => /^10*$/.test(String(value)));
}
