// The frame of a small chart: axes, and a place to draw. It scales with the page.
import { svg } from './dom';
import { moment } from './format';
import type { Span } from './answers';
import { logTicks, ticks } from './scale';

export interface Axis {
  /** From 0 at the origin to 1 at the far end. */
  share(value: number): number;
  marks: [value: number, label: string][];
}

export function linearAxis(span: Span, most: number, label: (value: number) => string): Axis {
  return {
    share: (value) => (value - span.start) / (span.end - span.start || 1),
    marks: ticks(span, most).values.map((value) => [value, label(value)]),
  };
}

export function timeAxis(span: Span, most: number): Axis {
  return linearAxis(span, most, (time) => moment(time, ticks(span, most).step));
}

export function logAxis(span: Span, most: number, label: (value: number) => string): Axis {
  return {
    share: (value) => Math.log(value / span.start) / (Math.log(span.end / span.start) || 1),
    marks: logTicks(span, most)
      .map((value): Axis['marks'][number] => [value, label(value)])
      .filter(([, text], i, marks) => text !== marks[i - 1]?.[1]),
  };
}

const margin = { left: 64, right: 28, top: 14, bottom: 24 };

export class Chart {
  readonly element: SVGSVGElement;
  readonly left = margin.left;
  readonly top = margin.top;
  readonly right: number;
  readonly bottom: number;

  constructor(
    label: string,
    size: { width: number; height: number },
    private readonly across: Axis,
    private readonly up: Axis,
  ) {
    this.right = size.width - margin.right;
    this.bottom = size.height - margin.bottom;
    const viewBox = `0 0 ${size.width} ${size.height}`;
    this.element = svg('svg', { class: 'chart', viewBox, role: 'group', 'aria-label': label });
    for (const [value, text] of across.marks) {
      const x = this.x(value);
      this.add(svg('path', { class: 'grid', d: `M${x} ${this.top}V${this.bottom}` }));
      this.add(svg('text', { x, y: this.bottom + 16, 'text-anchor': 'middle' }, text));
    }
    for (const [value, text] of up.marks) {
      const y = this.y(value);
      this.add(svg('path', { class: 'grid', d: `M${this.left} ${y}H${this.right}` }));
      this.add(svg('text', { x: this.left - 6, y: y + 4, 'text-anchor': 'end' }, text));
    }
    this.add(svg('path', { class: 'axis', d: `M${this.left} ${this.bottom}H${this.right}` }));
  }

  x(value: number): number {
    return this.left + this.across.share(value) * (this.right - this.left);
  }

  y(value: number): number {
    return this.bottom - this.up.share(value) * (this.bottom - this.top);
  }

  /** Where the pointer is, in the chart's own units. */
  pointAt({ clientX, clientY }: MouseEvent): DOMPoint {
    return new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM()?.inverse());
  }

  /** How far across the pointer is, from 0 to 1. */
  shareAt(event: MouseEvent): number {
    return (this.pointAt(event).x - this.left) / (this.right - this.left);
  }

  add<Shape extends SVGElement>(shape: Shape): Shape {
    return this.element.appendChild(shape);
  }

  /** A bar that a click or Enter chooses. */
  addButton(
    box: Record<'x' | 'y' | 'width' | 'height', number>,
    title: string,
    act: () => void,
  ): SVGElement {
    const shape = { ...box, class: 'mark', role: 'button', tabindex: 0 };
    const bar = this.add(svg('rect', shape, svg('title', {}, title)));
    bar.onclick = act;
    bar.onkeydown = (event) => {
      if (event.key !== 'Enter') return;
      event.stopPropagation();
      act();
    };
    return bar;
  }

  /** A named line from top to bottom. `drop` keeps its name clear of another's. */
  addRule(value: number, name: string, drop = 0, style = 'rule'): void {
    const x = this.x(value);
    const isFarRight = x > this.right - 50;
    const place = { x: x + (isFarRight ? -3 : 3), y: this.top + 8 + drop };
    this.add(svg('path', { class: style, d: `M${x} ${this.top}V${this.bottom}` }));
    this.add(svg('text', { ...place, 'text-anchor': isFarRight ? 'end' : 'start' }, name));
  }

  /** The area under a level that changes at these points, until `end`. */
  addSteps(points: [x: number, y: number][], end: number, style: string): void {
    const steps = points.map(([x, y]) => `H${this.x(x).toFixed(1)}V${this.y(y).toFixed(1)}`);
    const start = this.x(points[0]?.[0] ?? end);
    const d = `M${start} ${this.bottom}${steps.join('')}H${this.x(end)}V${this.bottom}`;
    this.add(svg('path', { class: style, d }));
  }
}
