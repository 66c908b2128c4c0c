// Draws a flame graph, with its root on top, so that it starts where the page does.
import type { FlameBox, Weight } from '../answers';
import { el, percent } from '../dom';
import { bytes, counted, duration, includes, shortened } from '../format';
import { hueOf } from '../palette';

const rowHeight = 19;
const narrowestShare = 0.001;
const pixelsPerLetter = 6.3;

function holds(outer: FlameBox, inner: FlameBox): boolean {
  const isWithin = inner.start >= outer.start && inner.start < outer.start + outer.weight;
  return isWithin && outer.depth <= inner.depth;
}

export class FlameGraph {
  constructor(
    private readonly boxes: FlameBox[],
    private readonly root: FlameBox,
    private readonly weight: Weight,
  ) {}

  /** The names from below the root, which mean the same box however a live trace grows. */
  pathOf(box: FlameBox): string[] {
    return this.boxes.filter((each) => each.depth > 0 && holds(each, box)).map(({ name }) => name);
  }

  /** As far as the path exists. */
  boxAt(path: unknown[]): FlameBox {
    let reached = this.root;
    for (const box of this.boxes) {
      if (
        box.depth === reached.depth + 1 &&
        box.name === path[reached.depth] &&
        holds(reached, box)
      )
        reached = box;
    }
    return reached;
  }

  describe({ weight, base }: Pick<FlameBox, 'weight' | 'base'>): string {
    const share = `${this.amount(weight)}, ${((100 * weight) / this.root.weight).toFixed(1)}%`;
    if (base === undefined) return share;
    const change = `${this.amount(Math.abs(weight - base))} ${weight < base ? 'less' : 'more'}`;
    return `${share}; ${change} than the ${this.amount(base)} before`;
  }

  describeGone({ name, base = 0 }: FlameBox): string {
    return `${shortened(name, 50)} (${this.amount(base)})`;
  }

  /** What the boxes with that text cover, counting one inside another once. */
  matched(wanted: string): number {
    const matches = this.boxes.filter(({ name }) => includes(name, wanted));
    let covered = 0;
    let reached = 0;
    for (const { start, weight } of matches.sort((a, b) => a.start - b.start)) {
      covered += Math.max(start + weight - Math.max(start, reached), 0);
      reached = Math.max(reached, start + weight);
    }
    return covered;
  }

  /** `pixels` is about how wide it will be. */
  draw(
    focus: FlameBox,
    wanted: string,
    pixels: number,
    choose: (box: FlameBox) => void,
  ): HTMLElement {
    const graph = el('div', { class: 'flames' });
    let rows = 0;
    for (const box of this.boxes) {
      const left = Math.max((box.start - focus.start) / focus.weight, 0);
      const width = Math.min((box.start + box.weight - focus.start) / focus.weight, 1) - left;
      if (width < narrowestShare) continue;
      const title = `${box.name}: ${this.describe(box)}`;
      const text = shortened(box.name, Math.floor((width * pixels - 6) / pixelsPerLetter));
      const bar = el(
        'button',
        { type: 'button', class: 'tinted', title, 'aria-label': box.name },
        text,
      );
      bar.style.cssText = `left: ${percent(left)}; width: ${percent(width)};
        top: ${box.depth * rowHeight}px; --hue: ${hueOf(box.name)}`;
      if (box.base !== undefined) {
        const change = (box.weight - box.base) / Math.max(box.weight, box.base);
        bar.className = change > 0 ? 'changed grown' : 'changed';
        bar.style.setProperty('--change', percent(0.6 * Math.abs(change)));
      }
      bar.classList.toggle('dimmed', !includes(box.name, wanted) || box.depth < focus.depth);
      bar.tabIndex = width < 0.02 ? -1 : 0;
      bar.onclick = () => choose(box);
      graph.append(bar);
      rows = Math.max(rows, box.depth + 1);
    }
    graph.style.height = `${rows * rowHeight}px`;
    return graph;
  }

  private amount(value: number): string {
    const { unit } = this.weight;
    return unit === 'samples'
      ? counted(value, 'sample')
      : (unit === 'ns' ? duration : bytes)(value);
  }
}
