// Requests by model, leading to the story of one.
import * as address from '../address';
import type { Latencies, Trace, Track } from '../answers';
import { type Child, el, note } from '../dom';
import { count, counted, duration } from '../format';
import { elementsOf, toRequest } from '../parts';
import { ask, isExported } from '../server';
import type { View } from '../view';
import { fill } from '../waiting';
import { describeBin, histogram, scatter } from './latency_charts';

function slowest(latencies: Latencies, bin: number | undefined): HTMLElement {
  const entries = latencies.slowest
    .flatMap(({ points }, i) => (bin === undefined || i === bin ? points : []))
    .sort((a, b) => b.latency - a.latency)
    .slice(0, 12)
    .map(({ request, latency }) => {
      const face = [request, ' ', el('span', { class: 'note' }, duration(latency))];
      return isExported ? el('span', {}, ...face) : address.link(toRequest(request), ...face);
    });
  const title = bin === undefined ? 'The slowest' : `The slowest of ${describeBin(latencies, bin)}`;
  return el('p', { class: 'chips' }, el('b', {}, title), ...entries);
}

function overviewOf(latencies: Latencies, trace: Trace): Child[] {
  const { unfinished, p50, p99, high } = latencies;
  const rest = unfinished > 0 ? ` ${count(unfinished)} more did not finish.` : '';
  if (latencies.count === 0) return [note(`No request finished.${rest}`)];
  const [bin] = address.numbers('bin');
  const chooseBin = (next: number): void => address.go({ bin: next === bin ? undefined : next });
  const chooseRequest = (key: string): void => address.go(toRequest(key));
  const figures = `p50 ${duration(p50)}, p99 ${duration(p99)}, slowest ${duration(high)}`;
  return [
    el('p', {}, `${counted(latencies.count, 'request')}: ${figures}.${rest}`),
    el(
      'div',
      { class: 'pair' },
      histogram(latencies, bin, chooseBin),
      scatter(latencies, trace.duration, address.text('request'), chooseRequest),
    ),
    slowest(latencies, bin),
  ];
}

async function storyOf(key: string | undefined): Promise<Child[]> {
  if (isExported) return [];
  if (key === undefined) return [note('Choose a request to see where its time went.')];
  const parts = await ask('request', { key });
  const rows = parts.flatMap((part) => (part.kind === 'table' ? part.rows : []));
  const start = Math.min(...rows.map((row) => row.start ?? Infinity));
  const end = Math.max(...rows.map((row) => row.end ?? -Infinity));
  return elementsOf(parts, start <= end ? { start, end } : {});
}

export function requestsView(trace: Trace): View {
  const element = el('section', { class: 'sheet', 'aria-label': 'Requests' });
  const choice = el('select', { 'aria-label': 'Model' });
  const isModel = ({ kind }: Track): boolean => kind === 'requests';
  const servers = trace.groups.filter((group) => group.tracks.some(isModel));
  const tracks: Track[] = [];
  for (const group of servers) {
    for (const track of group.tracks.filter(isModel)) {
      tracks.push(track);
      const place = servers.length > 1 ? ` (${group.note || group.name})` : '';
      choice.append(el('option', { value: track.id }, track.name + place));
    }
  }
  choice.onchange = () => address.go({ model: choice.value, bin: undefined, request: undefined });
  const byKey = el('input', { type: 'search', placeholder: 'Open a request by its id' });
  byKey.onchange = () => address.go({ request: byKey.value.trim() || undefined });
  const charts = el('div');
  const story = el('article', { 'aria-label': 'Request' });
  element.append(el('div', { class: 'tools' }, choice, isExported ? '' : byKey), charts, story);

  const answers = new Map<Track, Promise<Latencies>>();
  let told: string | undefined | null = null;
  const show = (): void => {
    const track = tracks.find(({ id }) => id === address.numbers('model')[0]) ?? tracks[0];
    if (!track) {
      element.replaceChildren(note('This trace has no requests.'));
      return;
    }
    choice.value = String(track.id);
    const latencies = answers.get(track) ?? ask('latencies', { track: track.id });
    answers.set(track, latencies);
    fill(
      charts,
      latencies.then((answer) => overviewOf(answer, trace)),
    );
    if (told === address.text('request')) return;
    told = address.text('request');
    fill(story, storyOf(told));
  };
  return { element, show };
}
