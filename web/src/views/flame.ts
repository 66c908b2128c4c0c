// The flame graph, with callers on top, so that it starts where the page does.
import * as address from '../address';
import type { FlameBox, Trace, Weight } from '../answers';
import { el, note, percent } from '../dom';
import { bytes, counted, duration } from '../format';
import { hueOf } from '../palette';
import { ask } from '../server';
import type { View } from '../view';
import { fill } from '../waiting';

const rowHeight = 19;
const narrowestShare = 0.001;

function amountOf(value: number, { unit }: Weight): string {
  return unit === 'ns'
    ? duration(value)
    : unit === 'bytes'
      ? bytes(value)
      : counted(value, 'sample');
}

/** What the matching boxes cover, counting a box inside another once. */
function coveredBy(matches: FlameBox[]): number {
  let covered = 0;
  let reached = 0;
  for (const { start, weight } of [...matches].sort((a, b) => a.start - b.start)) {
    covered += Math.max(start + weight - Math.max(start, reached), 0);
    reached = Math.max(reached, start + weight);
  }
  return covered;
}

class Flames {
  readonly element = el('section', { class: 'sheet', 'aria-label': 'Flame graph' });
  private readonly choice = el('select', { 'aria-label': 'Weight' });
  private readonly search = el('input', { type: 'search', placeholder: 'Highlight names' });
  private readonly status = el('span', { class: 'status', role: 'status' });
  private readonly graph = el('div');
  private readonly graphs = new Map<string, Promise<FlameBox[]>>();

  constructor(private readonly weights: Weight[]) {
    this.choice.append(...weights.map(({ name, title }) => el('option', { value: name }, title)));
    this.choice.onchange = () => address.go({ weight: this.choice.value, focus: undefined });
    this.search.oninput = () => this.show();
    const tools = el('div', { class: 'tools' }, this.choice, this.search, this.status);
    this.element.append(tools, this.graph);
  }

  show(): void {
    const weight =
      this.weights.find(({ name }) => name === address.text('weight')) ?? this.weights[0];
    if (!weight) {
      this.element.replaceChildren(note('This trace has no zones, samples or stacks to draw.'));
      return;
    }
    this.choice.value = weight.name;
    const boxes =
      this.graphs.get(weight.name) ?? ask('flame', { weight: weight.name }).then((a) => a.boxes);
    this.graphs.set(weight.name, boxes);
    fill(
      this.graph,
      boxes.then((all) => [this.draw(all, weight)]),
    );
  }

  private draw(boxes: FlameBox[], weight: Weight): HTMLElement {
    const root = boxes.at(-1);
    if (!root?.weight) return note('Nothing in this trace has that weight.');
    const focus = boxes[address.numbers('focus')[0] ?? -1] ?? root;
    const describe = (value: number): string =>
      `${amountOf(value, weight)}, ${((100 * value) / root.weight).toFixed(1)}%`;
    const wanted = this.search.value.toLowerCase();
    const matches = new Set(boxes.filter((box) => box.name.toLowerCase().includes(wanted)));
    const summary = wanted ? `Matched: ${describe(coveredBy([...matches]))}` : '';
    this.status.textContent = summary;

    const graph = el('div', { class: 'flames' });
    let rows = 0;
    for (const [i, box] of [...boxes.entries()].reverse()) {
      const left = Math.max((box.start - focus.start) / focus.weight, 0);
      const width = Math.min((box.start + box.weight - focus.start) / focus.weight, 1) - left;
      if (width < narrowestShare) continue;
      const title = `${box.name}: ${describe(box.weight)}`;
      const bar = el('button', { type: 'button', class: 'tinted', title }, box.name);
      bar.style.cssText = `left: ${percent(left)}; width: ${percent(width)};
        top: ${box.depth * rowHeight}px; --hue: ${hueOf(box.name)}`;
      bar.classList.toggle('dimmed', !matches.has(box) || box.depth < focus.depth);
      bar.tabIndex = width < 0.02 ? -1 : 0;
      bar.onclick = () => address.go({ focus: box === root ? undefined : i });
      bar.onfocus = bar.onpointerenter = () => (this.status.textContent = title);
      // The graph is made anew, and the keyboard should stay where it was.
      if (box === focus && this.graph.contains(document.activeElement))
        requestAnimationFrame(() => bar.focus());
      graph.append(bar);
      rows = Math.max(rows, box.depth + 1);
    }
    graph.onpointerleave = () => (this.status.textContent = summary);
    graph.style.height = `${rows * rowHeight}px`;
    return graph;
  }
}

export function flameView(trace: Trace): View {
  return new Flames(trace.weights);
}
