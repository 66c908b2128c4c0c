// What the panel says of one event: its figures, parents, arrows, stack and source.
import { link } from '../address';
import type { CodeLine, Pair, Place, Spot, TraceEvent, Track } from '../answers';
import { action, aside, type Child, el, note } from '../dom';
import { bytes, count, duration, exactly, moment, shortened } from '../format';
import { toRequest } from '../leads';
import { ask } from '../server';
import { fill } from '../waiting';
import { column, columns, type Entry } from './columns';
import { levelText } from './paint_lanes';

function timeOf(nanos: number, more = ''): HTMLElement {
  return el('span', { title: exactly(nanos) }, duration(nanos) + more);
}

function placeOf({ file, line }: CodeLine): string {
  return line > 0 ? `${file}:${line}` : file;
}

function factOf({ key, value }: Pair): Entry {
  const [, term = key, unit] = /^(.*)_(ns|bytes)$/.exec(key) ?? [];
  const figure = unit === 'ns' ? timeOf(Number(value)) : bytes(Number(value));
  return [term.replace(/_/g, ' '), unit ? figure : value];
}

function basicsOf(event: TraceEvent, track: Track | undefined): Entry[] {
  const length = event.end - event.start;
  return [
    ['name', event.name.length > 100 ? event.name : ''],
    ['start', moment(event.start)],
    [
      'duration',
      event.unfinished ? timeOf(length, ', unfinished') : length > 0 ? timeOf(length) : '',
    ],
    ['exactly', length >= 1000 ? exactly(length) : ''],
    ['self', event.self === undefined ? '' : timeOf(event.self)],
    ['value', event.value === undefined ? '' : levelText(track, event.value)],
    ['track', track && `${track.name} ${track.note}`.trim()],
    ['category', event.category],
    ['function', event.function],
    ['source', placeOf(event)],
    ['request', event.request && link(toRequest(event.request), event.request)],
  ];
}

export function statisticsOf({ statistics }: TraceEvent): Child {
  const entries = Object.entries(statistics ?? {});
  return column(
    'All of this name',
    entries.map(([term, value]) => [term, term === 'count' ? count(value) : timeOf(value)]),
  );
}

/** Around the event's own line, or that of a frame of its stack. */
async function sourceOf({ lane, ordinal }: Place, frame?: number): Promise<Child[]> {
  const source = await ask('source', { lane, ordinal, frame });
  if (!source)
    return [
      frame === undefined ? '' : column('Source', [], note('That file is not on this machine.')),
    ];
  const lines = source.lines.map((text, i) => {
    const number = source.first + i;
    return el(
      number === source.line ? 'mark' : 'span',
      {},
      aside(String(number).padStart(5)),
      `  ${text}\n`,
    );
  });
  const warning = source.changed ? note('The file is newer than the trace.') : '';
  return [column('Source', [], el('pre', { title: source.file }, ...lines), warning)];
}

export async function eventDetails(
  event: TraceEvent,
  track: Track | undefined,
  visit: (place: Place) => void,
): Promise<Child[]> {
  const linkTo = (spot: Spot): HTMLElement =>
    el(
      'span',
      { class: 'arrow' },
      action(shortened(spot.name, 40), () => visit(spot), spot.name),
      aside(duration(spot.end - spot.start)),
    );
  const arrows = event.arrows.map((arrow, i): Entry => [
    arrow.kind === event.arrows[i - 1]?.kind ? '' : arrow.kind,
    linkTo(arrow),
  ]);
  const source = el('div', { class: 'source' }, ...(event.line > 0 ? await sourceOf(event) : []));
  const frames = event.stack.map((frame, i) => {
    const name = shortened(frame.function, 80);
    const face =
      frame.line > 0 ? action(name, () => fill(source, sourceOf(event, i)), frame.function) : name;
    return el('div', { class: 'frame' }, face, ' ', aside(placeOf(frame) || frame.module));
  });
  return [
    columns(
      column('Event', basicsOf(event, track)),
      column('Details', event.facts.map(factOf)),
      column('Arrows', arrows, event.abridged ? note('There may be more.') : ''),
      column('Parents', [], ...event.parents.map(linkTo).reverse()),
      statisticsOf(event),
      source,
      column(
        'Arguments',
        event.args.map(({ key, value }) => [key, value || '""']),
      ),
      column('Stack', [], ...frames),
    ),
  ];
}
