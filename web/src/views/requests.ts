// Requests by model, leading to the story of one.
import * as address from '../address';
import type { Latencies, Story, Trace, Track } from '../answers';
import { aside, type Child, choice, el, note } from '../dom';
import { count, counted, duration } from '../format';
import { toRequest } from '../leads';
import { elementsOf } from '../parts';
import { ask, isExported } from '../server';
import { requestLink } from '../table';
import type { View } from '../view';
import { fill } from '../waiting';
import { describeBin, histogram, scatter } from './latency_charts';
import { tokenChart } from './tokens';

function slowest(latencies: Latencies, bin: number | undefined): HTMLElement {
  const entries = latencies.slowest
    .flatMap(({ points }, i) => (bin === undefined || i === bin ? points : []))
    .sort((a, b) => b.latency - a.latency)
    .slice(0, 12)
    .map(({ request, latency }) => requestLink(request, request, ' ', aside(duration(latency))));
  const title = bin === undefined ? 'The slowest' : `The slowest of ${describeBin(latencies, bin)}`;
  return el('p', { class: 'chips' }, el('b', {}, title), ...entries);
}

function overviewOf(latencies: Latencies, trace: Trace, chosen?: string): Child[] {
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
      scatter(latencies, trace.duration, chosen, chooseRequest),
    ),
    slowest(latencies, bin),
  ];
}

async function tell(awaited?: Promise<Story>): Promise<Child[]> {
  if (!awaited) return [note('Choose a request to see where its time went.')];
  const story = await awaited;
  const elements: Child[] = elementsOf(story.parts);
  const firstTable = elements.findIndex((element) => element instanceof HTMLHeadingElement);
  elements.splice(firstTable, 0, ...tokenChart(story));
  return elements;
}

export function requestsView(trace: Trace): View {
  const element = el('section', { class: 'sheet', 'aria-label': 'Requests' });
  const isModel = ({ kind }: Track): boolean => kind === 'requests';
  const servers = trace.groups.filter((group) => group.tracks.some(isModel));
  const models = servers.flatMap((group) => {
    const place = servers.length > 1 ? ` (${group.note || group.name})` : '';
    return group.tracks.filter(isModel).map(({ id, name }) => [id, name + place] as const);
  });
  const [firstModel] = models;
  if (!firstModel) {
    element.append(note('This trace has no requests.'));
    return { element, show: () => undefined };
  }
  const model = choice('Model', models, (id) =>
    address.go({ model: id, bin: undefined, request: undefined }),
  );
  const byKey = el('input', { type: 'search', placeholder: 'Open a request by its id' });
  byKey.onchange = () => address.go({ request: byKey.value.trim() || undefined });
  const charts = el('div');
  const article = el('article', { 'aria-label': 'Request' });
  element.append(el('div', { class: 'tools' }, model, isExported ? '' : byKey), charts, article);

  const answers = new Map<number, Promise<Latencies>>();
  let told: { key?: string; story?: Promise<Story> } | undefined;

  /** Of the open request's model, if there is one. */
  const overview = async (): Promise<Child[]> => {
    const asked = told;
    const story = await asked?.story?.catch(() => undefined);
    if (asked !== told) return [];
    const [before] = address.numbers('model');
    const [track] = models.find(([id]) => id === (story?.track ?? before)) ?? firstModel;
    if (track !== (before ?? firstModel[0])) address.remember({ model: track, bin: undefined });
    model.value = String(track);
    const latencies = answers.get(track) ?? ask('latencies', { track });
    answers.set(track, latencies);
    return overviewOf(await latencies, trace, story?.key);
  };
  const show = (): void => {
    const key = address.text('request');
    if (!told || told.key !== key) {
      told = { key, story: key === undefined ? undefined : ask('request', { key }) };
      fill(article, tell(told.story));
    }
    fill(charts, overview());
  };
  return { element, show };
}
