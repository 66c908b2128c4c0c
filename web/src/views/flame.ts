// The choice of a flame graph: its weight, tracks, time and shape.
import * as address from '../address';
import type { FlameBox, Role, Trace, Track, Weight } from '../answers';
import { action, checkbox, type Child, choice, el, note } from '../dom';
import { counted, duration, moment, shortened } from '../format';
import { ask, covering, isExported, type Parameters } from '../server';
import type { View } from '../view';
import { attempt, fill } from '../waiting';
import { FlameGraph } from './flame_graph';

const rolesByWeight: Record<string, Role[] | undefined> = {
  zones: ['zones'],
  kernels: ['operations'],
  copies: ['operations'],
  samples: ['samples'],
  wall: ['samples', 'waits'],
  wait: ['waits'],
};

function hasWeight({ kind, lanes }: Track, weight: Weight): boolean {
  const roles = rolesByWeight[weight.name];
  return roles ? lanes.some(({ role }) => roles.includes(role)) : kind === 'thread';
}

function change(changes: address.Changes): void {
  address.go({ focus: undefined, ...changes });
}

class Flames implements View {
  readonly element = el('section', { class: 'sheet', 'aria-label': 'Flame graph' });
  private readonly choices = el('span', { class: 'tools' });
  private readonly search = el('input', { type: 'search', placeholder: 'Highlight names' });
  private readonly compare = checkbox('Difference from the base', (isChecked) =>
    address.go({ compared: isChecked ? undefined : 0 }),
  );
  private readonly status = el('p', { class: 'status', role: 'status' });
  private readonly graph = el('div');
  private last?: { question: string; boxes: Promise<FlameBox[]> };
  private hasBase = false;

  constructor(private readonly trace: Trace) {
    this.search.oninput = () => this.show();
    this.graph.onpointerover = ({ target }) => this.explain(target);
    this.graph.addEventListener('focusin', ({ target }) => this.explain(target));
    const tools = el('div', { class: 'tools' }, this.choices, this.search, this.compare.label);
    this.element.append(tools, this.status, this.graph);
    if (!isExported) attempt(this.findBase());
  }

  show(): void {
    const { weights, groups } = this.trace;
    const ids = address.numbers('tracks');
    const tracks = groups.flatMap((group) => group.tracks).filter(({ id }) => ids.includes(id));
    const weight =
      weights.find(({ name }) => name === address.text('weight')) ??
      weights.find((each) => tracks.some((track) => hasWeight(track, each))) ??
      weights[0];
    if (!weight) {
      this.element.replaceChildren(note('This trace has no zones, samples or stacks to draw.'));
      return;
    }
    const within = address.span('within');
    const shape = address.text('shape');
    // The base has other threads and times, so only whole runs compare.
    const canCompare = this.hasBase && !within && tracks.length === 0;
    this.compare.label.hidden = !canCompare;
    this.compare.input.checked = canCompare && address.text('compared') !== '0';
    const parameters: Parameters = {
      weight: weight.name,
      shape,
      function: shape?.startsWith('calle') ? address.text('function') : undefined,
      compared: this.compare.input.checked ? 1 : undefined,
      ...(within && covering(within)),
    };
    const lanes = tracks.flatMap((track) => track.lanes.map(({ id }) => id));
    const question = JSON.stringify([parameters, lanes]);
    if (question !== this.last?.question)
      this.last = { question, boxes: ask('flame', parameters, lanes).then(({ boxes }) => boxes) };

    const whole = (): void => change({ within: undefined });
    const time = within && `${duration(within.end - within.start)} from ${moment(within.start)} ×`;
    fill(this.choices, [
      this.weightChoice(weight),
      this.trackChoice(weight, tracks),
      this.shapeChoice(shape),
      time ? action(time, whole, 'Show the whole run') : '',
    ]);
    fill(
      this.graph,
      this.last.boxes.then((boxes) => this.draw(boxes, weight)),
    );
  }

  private async findBase(): Promise<void> {
    this.element.setAttribute('aria-busy', 'true');
    const { base } = await ask('status').finally(() => this.element.removeAttribute('aria-busy'));
    this.hasBase = base !== '';
    this.compare.label.title = base;
    if (this.hasBase) this.show();
  }

  private explain(target: EventTarget | null): void {
    if (target instanceof HTMLElement && target.matches('.flames button'))
      this.status.textContent = target.title;
  }

  private weightChoice(chosen: Weight): HTMLElement {
    const options = this.trace.weights.map(({ name, title }) => [name, title] as const);
    const element = choice('Weight', options, (weight) => change({ weight }));
    element.value = chosen.name;
    return element;
  }

  private trackChoice(weight: Weight, chosen: Track[]): Child {
    const { groups } = this.trace;
    if (isExported || groups.length === 0) return '';
    const options = groups.flatMap((group) =>
      group.tracks
        .filter((track) => hasWeight(track, weight))
        .map((track): [string, string] => {
          const place = groups.length > 1 ? ` (${group.note || group.name})` : '';
          return [String(track.id), `${track.name} ${track.note}${place}`];
        }),
    );
    const value = address.list(chosen.map(({ id }) => id)) ?? '';
    if (value && !options.some(([id]) => id === value))
      options.unshift([value, `${counted(chosen.length, 'row')} of the timeline`]);
    const all = rolesByWeight[weight.name]?.includes('operations') ? 'All queues' : 'All threads';
    const element = choice('Thread or queue', [['', all], ...options], (tracks) =>
      change({ weight: weight.name, tracks: tracks || undefined }),
    );
    element.value = value;
    return element;
  }

  private shapeChoice(chosen = ''): HTMLElement {
    const options: [string, string][] = [
      ['', 'From the outermost'],
      ['inverted', 'Inverted'],
    ];
    const name = shortened(address.text('function') ?? '', 40);
    if (name) options.push(['callers', `Callers of ${name}`], ['callees', `Callees of ${name}`]);
    const element = choice('Shape', options, (shape) => change({ shape: shape || undefined }));
    element.value = chosen;
    return element;
  }

  private draw(boxes: FlameBox[], weight: Weight): Child[] {
    const [root] = boxes;
    this.status.textContent = '';
    if (!root?.weight) return [note('Nothing here has that weight.')];
    const graph = new FlameGraph(boxes, root, weight);
    const path = address.parsed('focus');
    const focus = graph.boxAt(Array.isArray(path) ? path : []);
    const wanted = this.search.value;
    this.status.textContent = wanted
      ? `Matched: ${graph.describe({ weight: graph.matched(wanted) })}`
      : `${focus.name}: ${graph.describe(focus)}`;

    const hints = el('p', { class: 'chips' });
    if (focus === root || isExported) hints.append(note('Click a box to zoom in on it.'));
    else {
      for (const shape of ['callers', 'callees']) {
        const turn = (): void => change({ shape, function: focus.name });
        hints.append(action(`All ${shape} of ${shortened(focus.name, 50)}`, turn));
      }
    }
    if (root.base !== undefined) hints.append(note('Red has grown, and blue has shrunk.'));
    const gone = boxes.filter((box) => box.weight === 0).map((box) => graph.describeGone(box));
    if (gone.length > 0) hints.append(note(`Gone since the base: ${gone.join(', ')}.`));
    const zoom = (box: FlameBox): void =>
      address.go({ focus: box === root ? undefined : JSON.stringify(graph.pathOf(box)) });
    return [hints, graph.draw(focus, wanted, this.graph.clientWidth, zoom)];
  }
}

export function flameView(trace: Trace): View {
  return new Flames(trace);
}
