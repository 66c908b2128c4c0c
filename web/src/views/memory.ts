// Live memory over time, and what holds it at a chosen moment.
import * as address from '../address';
import type { Pool, Trace } from '../answers';
import { type LevelBox, levelBoxes } from '../boxes';
import { type Axis, Chart, linearAxis, timeAxis } from '../chart';
import { type Child, el, note, svg } from '../dom';
import { bytes, count, moment } from '../format';
import { elementsOf, toTimeline } from '../parts';
import { clamp } from '../scale';
import { ask, isExported } from '../server';
import type { View } from '../view';
import { fill } from '../waiting';

/** Its marks are round in the unit that they are written in. */
function bytesAxis(highest: number): Axis {
  const unit = 1024 ** Math.floor(Math.log2(Math.max(highest / 4, 1)) / 10);
  const inUnits = linearAxis({ start: 0, end: highest / unit }, 4, (value) => bytes(value * unit));
  return {
    share: (value) => inUnits.share(value / unit),
    marks: inUnits.marks.map(([value, label]) => [value * unit, label]),
  };
}

function peakOf(boxes: LevelBox[]): LevelBox | undefined {
  return [...boxes].sort((a, b) => b.high - a.high)[0];
}

const chartsOnTop = 3;

function figureOf(pool: Pool, trace: Trace, time: number | undefined): HTMLElement {
  const { duration: length, groups } = trace;
  const owner = groups.find(({ tracks }) => tracks.some(({ lanes }) => lanes[0]?.id === pool.lane));
  const whose = owner && groups.length > 1 ? ` in ${owner.name} ${owner.note}` : '';
  const boxes = levelBoxes(pool.boxes);
  const highest = peakOf(boxes)?.high ?? 0;
  const across = timeAxis({ start: 0, end: length }, 10);
  const chart = new Chart(pool.name, { width: 1000, height: 150 }, across, bytesAxis(highest));
  const points = boxes.flatMap((box): [number, number][] => [
    [box.start, box.high],
    [box.end, box.last],
  ]);
  chart.addSteps(points, boxes.at(-1)?.end ?? length, 'area first');
  if (time !== undefined) {
    chart.add(svg('path', { class: 'rule chosen', d: `M${chart.x(time)} 0V${chart.bottom}` }));
    chart.element.classList.add('clickable');
    chart.element.onclick = (event) =>
      address.go({ moment: Math.round(clamp(chart.shareAt(event), 0, 1) * length) });
  }
  const caption = el(
    'h2',
    {},
    pool.name,
    ' ',
    el('span', { class: 'note' }, `peak ${bytes(highest)}${whose}`),
  );
  return el('figure', {}, caption, chart.element);
}

async function liveAt(time: number): Promise<Child[]> {
  const place = address.link(toTimeline({ start: time }), 'Show on the timeline');
  const heading = el('p', {}, el('b', {}, `At ${moment(time)}`), ' ', place);
  return [heading, ...elementsOf(await ask('live', { time }))];
}

export function memoryView(trace: Trace): View {
  const { duration } = trace;
  const charts = el('div');
  const moreCharts = el('div');
  const slider = el('input', { type: 'range', max: duration, 'aria-label': 'Moment', hidden: '' });
  slider.step = String(Math.ceil(duration / 500));
  slider.onchange = () => address.go({ moment: slider.value });
  const live = el('article', { 'aria-label': 'Live memory' });
  const element = el('section', { class: 'sheet memory', 'aria-label': 'Memory' });
  element.append(charts, slider, live, moreCharts);
  const memory = ask('memory');

  const draw = async (): Promise<Child[]> => {
    const { pools, count: all } = await memory;
    if (!pools[0]) return [note('This trace has no allocations; record with --heap.')];
    const peak = peakOf(levelBoxes(pools[0].boxes))?.start ?? 0;
    const time = isExported ? undefined : (address.numbers('moment')[0] ?? peak);
    if (time !== undefined) {
      slider.hidden = false;
      slider.value = String(time);
      fill(live, liveAt(time));
    }
    const rest =
      all > pools.length ? `${count(all - pools.length)} smaller pools are left out.` : '';
    const figures = pools.map((pool) => figureOf(pool, trace, time));
    moreCharts.replaceChildren(...figures.splice(chartsOnTop), rest && note(rest));
    return figures;
  };
  return { element, show: () => fill(charts, draw()) };
}
