// The stretch of time on screen, and where its moments lie in pixels.
import type { Span } from '../answers';
import { clamp } from '../scale';

const shortest = 10;

export class Viewport implements Span {
  start = 0;
  end = 1;
  /** In CSS pixels. */
  width = 1;

  constructor(
    public duration: number,
    private readonly onMove: () => void,
  ) {
    ({ start: this.start, end: this.end } = this.whole);
  }

  /** With a margin, so that the first and last events do not touch the edges. */
  get whole(): Span {
    const margin = Math.max(this.duration / 100, shortest);
    return { start: -margin, end: this.duration + margin };
  }

  get length(): number {
    return this.end - this.start;
  }

  x(time: number): number {
    return ((time - this.start) / this.length) * this.width;
  }

  timeAt(x: number): number {
    return this.start + (x / this.width) * this.length;
  }

  show({ start, end }: Span): void {
    const { whole } = this;
    // Late in a very long trace, a double cannot tell single nanoseconds apart.
    const least = Math.max(shortest, Math.abs(start) * Number.EPSILON * 1000);
    const length = clamp(end - start, least, whole.end - whole.start);
    this.start = clamp((start + end - length) / 2, whole.start, whole.end - length);
    this.end = this.start + length;
    this.onMove();
  }

  /** What is at `x` stays there. */
  zoom(factor: number, x: number): void {
    if (factor < 1 && this.length <= shortest) return;
    const pivot = this.timeAt(x);
    const start = pivot - (pivot - this.start) * factor;
    this.show({ start, end: start + this.length * factor });
  }

  pan(pixels: number): void {
    const shift = (pixels / this.width) * this.length;
    this.show({ start: this.start + shift, end: this.end + shift });
  }

  /** Fills the middle third with it. A mere moment is put in the middle. */
  frame({ start, end }: Span): void {
    const margin = end > start ? end - start : Math.min(this.length, this.duration / 50) / 2;
    this.show({ start: start - margin, end: end + margin });
  }

  /** Moves no more than it takes to make it plain to see. */
  reveal(span: Span): void {
    const length = span.end - span.start;
    const middle = span.start + Math.min(length, this.length / 2) / 2;
    if (length > 0 && (length / this.length) * this.width < 4) {
      this.show({ start: middle - 10 * length, end: middle + 10 * length });
    } else if (span.end < this.start || span.start > this.end) {
      this.show({ start: middle - this.length / 2, end: middle + this.length / 2 });
    }
  }
}
