// The report, under a chart of when the program was busy.
import { go } from '../address';
import type { Trace } from '../answers';
import { Chart, linearAxis, timeAxis } from '../chart';
import { button, el } from '../dom';
import { toTimeline } from '../leads';
import { elementsOf } from '../parts';
import { ask, isExported } from '../server';
import type { View } from '../view';
import { fill } from '../waiting';

function activity({ overview, duration }: Trace): HTMLElement {
  const size = { width: 1000, height: 110 };
  const across = timeAxis({ start: 0, end: duration }, 10);
  const up = { ...linearAxis({ start: 0, end: 1 }, 1, String), marks: [] };
  const chart = new Chart('Activity over time', size, across, up);
  const legend = el('figcaption');
  for (const [levels, style, meaning] of [
    [overview.events, 'first', 'events that start'],
    [overview.gpu, 'second', 'GPU time'],
  ] as const) {
    const highest = Math.max(...levels);
    if (!(highest > 0)) continue;
    const starts = levels.map((level, i): [number, number] => [i * overview.bin, level / highest]);
    chart.addSteps(
      starts.filter(([time]) => time < duration),
      duration,
      `area ${style}`,
    );
    legend.append(el('span', { class: `key ${style}` }, meaning));
  }
  if (!isExported) {
    chart.element.classList.add('clickable');
    chart.element.onclick = (event) => {
      const start = Math.round((chart.shareAt(event) - 0.02) * duration);
      go(toTimeline({ start, end: Math.round(start + 0.04 * duration) }));
    };
  }
  return el('figure', {}, chart.element, legend);
}

function contents(sections: HTMLElement[]): HTMLElement {
  const entries = sections
    .filter((element) => element.tagName === 'H2')
    .map((heading) => {
      const title = heading.textContent;
      return button(title, title, () => heading.scrollIntoView());
    });
  return el('nav', { class: 'contents', 'aria-label': 'Sections' }, ...entries);
}

export function reportView(trace: Trace): View {
  const element = el('section', { class: 'sheet report', 'aria-label': 'Report' });
  const page = ask('report').then((parts) => {
    const sections = elementsOf(parts);
    const first = sections.findIndex((section) => section.tagName === 'H2');
    if (first >= 0 && !trace.timeless) sections.splice(first, 0, activity(trace));
    return [contents(sections), el('article', {}, ...sections)];
  });
  fill(element, page);
  return { element, show: () => undefined };
}
