// What the panel under the timeline says of the selection.
import { link } from '../address';
import type { Arrow, Pair, Span, TraceEvent, Track } from '../answers';
import { button, type Child, el, note } from '../dom';
import { bytes, count, duration, moment } from '../format';
import { elementsOf, toRequest } from '../parts';
import { ask, covering } from '../server';
import { levelText } from './paint_lanes';

type Entry = [term: string, value: Child | undefined];

function column(title: string, entries: Entry[], ...more: Child[]): Child {
  const given = entries.flatMap(([term, value]) =>
    value ? [el('dt', {}, term), el('dd', {}, value)] : [],
  );
  if (given.length + more.length === 0) return '';
  return el(
    'section',
    { 'aria-label': title },
    el('h3', {}, title),
    el('dl', {}, ...given),
    ...more,
  );
}

function factOf({ key, value }: Pair): Entry {
  const [, term = key, unit] = /^(.*)_(ns|bytes)$/.exec(key) ?? [];
  const text = unit ? (unit === 'ns' ? duration : bytes)(Number(value)) : value;
  return [term.replace(/_/g, ' '), text];
}

function basicsOf(event: TraceEvent, track: Track | undefined): Entry[] {
  const story = { ...toRequest(event.request), model: track?.id };
  const length = duration(event.end - event.start);
  return [
    ['start', moment(event.start)],
    [
      'duration',
      event.unfinished ? `${length}, unfinished` : event.end > event.start ? length : '',
    ],
    ['self', event.self === undefined ? '' : duration(event.self)],
    ['value', event.value === undefined ? '' : levelText(track, event.value)],
    ['track', track && `${track.name} ${track.note}`.trim()],
    ['category', event.category],
    ['function', event.function],
    ['source', event.line > 0 ? `${event.file}:${event.line}` : event.file],
    ['request', event.request && link(story, event.request)],
  ];
}

function statisticsOf({ statistics }: TraceEvent): Entry[] {
  return Object.entries(statistics ?? {}).map(([term, value]) => [
    term,
    term === 'count' ? count(value) : duration(value),
  ]);
}

export function eventDetails(
  event: TraceEvent,
  track: Track | undefined,
  follow: (arrow: Arrow) => void,
): Child[] {
  const arrows = event.arrows.map((arrow, i): Entry => {
    const target = button(arrow.name, arrow.name, () => follow(arrow));
    target.className = 'link';
    const length = el('span', { class: 'note' }, duration(arrow.end - arrow.start));
    const isRepeat = arrow.kind === event.arrows[i - 1]?.kind;
    return [isRepeat ? '' : arrow.kind, el('span', { class: 'arrow' }, target, length)];
  });
  const args = event.args.map(({ key, value }): Entry => [key, value || '""']);
  return [
    el('h2', { title: event.name }, event.name),
    el(
      'div',
      { class: 'columns' },
      column('Event', basicsOf(event, track)),
      column('Details', event.facts.map(factOf)),
      column('All of this name', statisticsOf(event)),
      column('Arrows', arrows, ...(event.abridged ? [note('There may be more.')] : [])),
      column('Arguments', args),
      event.stack && column('Stack', [], el('pre', {}, event.stack)),
    ),
  ];
}

export async function rangeDetails(range: Span, lanes?: number[]): Promise<Child[]> {
  const { from, to } = covering(range);
  const parts = lanes?.length === 0 ? [] : await ask('totals', { from, to }, lanes);
  const tables = elementsOf(parts, { start: from, end: to });
  return [
    el('h2', {}, `${duration(to - from)} from ${moment(from)}`),
    el('div', { class: 'totals' }, ...(tables.length > 0 ? tables : [note('No events.')])),
  ];
}

export function help(): Child[] {
  const keys = (text: string): HTMLElement =>
    el('span', {}, ...text.split(' ').map((key) => el('kbd', {}, key)));
  return [
    el('h2', {}, 'Click an event, or drag across a range'),
    el(
      'div',
      { class: 'columns' },
      column('Move', [
        ['zoom', keys('W S Ctrl+wheel')],
        ['pan', keys('A D Shift+drag')],
        ['fit the selection', keys('F')],
        ['fit all', keys('0')],
      ]),
      column('Select', [
        ['along a lane', keys('← →')],
        ['across lanes', keys('↑ ↓')],
        ['along an arrow', keys('[ ]')],
        ['totals of the event or screen', keys('M')],
      ]),
      column('Find', [
        ['search', keys('/')],
        ['next, previous', keys('Enter Shift+Enter')],
        ['clear', keys('Esc')],
        ['other views', keys('1 2 3 4 5 6')],
      ]),
    ),
  ];
}
