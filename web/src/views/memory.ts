// A pool's memory over time, and what holds it at its peak, at the end or at a chosen moment.
import * as address from '../address';
import type { Pool, Strata, Trace } from '../answers';
import { type Axis, Chart, linearAxis, timeAxis } from '../chart';
import { button, type Child, choice, el, note, svg } from '../dom';
import { bytes, count, moment, shortened } from '../format';
import { toTimeline } from '../leads';
import { elementsOf } from '../parts';
import { clamp } from '../scale';
import { ask, isExported } from '../server';
import type { View } from '../view';
import { fill } from '../waiting';

type When = 'peak' | 'end' | number;

/** Neighbours in a stack must differ, which the hues of their names would not ensure. */
const hues = [216, 28, 135, 288, 58, 184, 318, 88];

/** Its marks are round in the unit that they are written in. */
function bytesAxis(highest: number): Axis {
  const unit = 1024 ** Math.floor(Math.log2(Math.max(highest / 2, 1)) / 10);
  const inUnits = linearAxis({ start: 0, end: highest / unit }, 4, (value) => bytes(value * unit));
  return {
    share: (value) => inUnits.share(value / unit),
    marks: inUnits.marks.map(([value, label]) => [value * unit, label]),
  };
}

/** Returns the legend. */
function addStrata(chart: Chart, { names, levels }: Strata, duration: number): HTMLElement {
  const columns = levels.length / names.length;
  const x = (column: number): string => chart.x((column * duration) / columns).toFixed(1);
  const floors = new Array<number>(columns).fill(0);
  const keys = names.map((name, stratum) => {
    const steps = floors.map((floor, column) => {
      const top = floor + (levels[column * names.length + stratum] ?? 0);
      floors[column] = top;
      return `M${x(column)} ${chart.y(floor)}V${chart.y(top)}H${x(column + 1)}V${chart.y(floor)}`;
    });
    const hue = hues[stratum];
    const area = svg('path', { class: 'stratum', d: steps.join('') }, svg('title', {}, name));
    const key = el('span', { class: 'key', title: name }, shortened(name, 40));
    for (const each of [chart.add(area), key])
      each.style.setProperty('--series', hue === undefined ? 'var(--line)' : `hsl(${hue} 55% 58%)`);
    return key;
  });
  return el('figcaption', {}, ...keys);
}

/** The moment that the column there shows, so far across the chart. */
function momentAt(share: number, { moments }: Strata, duration: number): number {
  if (share >= 1) return duration;
  const column = Math.floor(Math.max(share, 0) * moments.length);
  return Math.max(moments[column] ?? 0, Math.ceil((column * (duration + 1)) / moments.length));
}

function figureOf(pool: Pool, strata: Strata, duration: number, time: number): HTMLElement {
  const across = timeAxis({ start: 0, end: duration }, 10);
  const chart = new Chart(pool.name, { width: 1000, height: 210 }, across, bytesAxis(pool.peak));
  const legend = strata.names.length > 0 ? addStrata(chart, strata, duration) : '';
  chart.addRule(time, '', 0, 'rule chosen');
  if (!isExported) {
    chart.element.classList.add('clickable');
    chart.element.onclick = (event) =>
      address.go({ moment: momentAt(chart.shareAt(event), strata, duration) });
  }
  return el('figure', {}, legend, chart.element);
}

async function liveAt(when: When, pool: number, time: number): Promise<Child[]> {
  const parts = await ask('live', typeof when === 'number' ? { time, pool } : { at: when, pool });
  const title = typeof when === 'number' ? `At ${moment(time)}` : `At the ${when}, ${moment(time)}`;
  const place = isExported ? '' : address.link(toTimeline({ start: time }), 'Show on the timeline');
  return [el('p', {}, el('b', {}, title), ' ', place), ...elementsOf(parts)];
}

function choicesOf(pools: Pool[], chosen: number, by: string): HTMLElement[] {
  const hasSeveralOwners = pools.some(({ pid }) => pid !== pools[0]?.pid);
  const titles = pools.map(({ name, process, pid, peak }, i) => {
    const whose = hasSeveralOwners ? ` of ${process} ${pid}` : '';
    return [i, `${name}${whose}, peak ${bytes(peak)}`] as const;
  });
  const pool = choice('Pool', titles, (value) => address.go({ pool: value }));
  pool.value = String(chosen);
  const keys = ['function', 'zone'].map((key) => [key, `By ${key}`] as const);
  const division = choice('Divided by', keys, (value) => address.go({ by: value }));
  division.value = by;
  return [
    pool,
    division,
    button('Peak', 'Peak', () => address.go({ moment: undefined })),
    button('End and leaks', 'End and leaks', () => address.go({ moment: 'end' })),
  ];
}

export function memoryView({ duration, timeless }: Trace): View {
  const tools = el('div', { class: 'tools' });
  const chart = el('div');
  const slider = el('input', { type: 'range', 'aria-label': 'Moment', hidden: '' });
  const live = el('article', { 'aria-label': 'Live memory' });
  const element = el('section', { class: 'sheet memory', 'aria-label': 'Memory' });
  element.append(tools, chart, slider, live);
  const memory = ask('memory');

  const draw = async (): Promise<Child[]> => {
    const { pools, count: all } = await memory;
    const chosen = clamp(address.numbers('pool')[0] ?? 0, 0, pools.length - 1);
    const pool = pools[chosen];
    if (timeless) return [note('This profile has no times; see its report and flame graphs.')];
    if (!pool) return [note('This trace has no allocations; record with --heap.')];
    const [given = address.text('moment') === 'end' ? duration : undefined] =
      address.numbers('moment');
    const when = given === undefined ? 'peak' : given >= duration ? 'end' : given;
    const time = Math.min(given ?? pool.peakTime, duration);
    const hasStacks = pool.function.names.some((name) => name !== '(no stack)');
    const by =
      (address.text('by') ?? (hasStacks ? 'function' : 'zone')) === 'zone' ? 'zone' : 'function';
    const rest =
      all > pools.length ? note(`${count(all - pools.length)} smaller pools are left out.`) : '';

    fill(tools, [...choicesOf(pools, chosen, by), rest]);
    slider.hidden = isExported;
    const columns = pool[by].moments.length;
    slider.max = String(columns);
    slider.valueAsNumber = when === 'end' ? columns : Math.floor((columns * time) / (duration + 1));
    slider.onchange = () =>
      address.go({ moment: momentAt(slider.valueAsNumber / columns, pool[by], duration) });
    fill(live, liveAt(when, chosen, time));
    return [figureOf(pool, pool[by], duration, time)];
  };
  return { element, show: () => fill(chart, draw()) };
}
