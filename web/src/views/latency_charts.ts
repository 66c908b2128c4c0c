// The latencies of one model's requests: how they are spread, and when they happened.
import type { Latencies, Span } from '../answers';
import { Chart, linearAxis, logAxis, timeAxis } from '../chart';
import { svg } from '../dom';
import { count, counted, duration, moment } from '../format';
import { type Mark, Marks } from '../marks';
import { hasStory } from '../server';

const size = { width: 520, height: 230 };

/** With some room, and with a width even if all are equal. */
function rangeOf({ low, high }: Latencies): Span {
  const room = Math.max((high / low) ** 0.04, 1.01);
  return { start: low / room, end: high * room };
}

function edgeOf({ low, high, bins }: Latencies, bin: number): number {
  return low * (high / low) ** (bin / bins.length);
}

export function describeBin(latencies: Latencies, bin: number): string {
  const [from, to] = [edgeOf(latencies, bin), edgeOf(latencies, bin + 1)];
  return `${counted(latencies.bins[bin] ?? 0, 'request')} from ${duration(from)} to ${duration(to)}`;
}

export function histogram(
  latencies: Latencies,
  chosen: number | undefined,
  choose: (bin: number) => void,
): SVGElement {
  const up = linearAxis({ start: 0, end: Math.max(...latencies.bins) }, 5, count);
  const chart = new Chart('Latency histogram', size, logAxis(rangeOf(latencies), 7, duration), up);
  latencies.bins.forEach((amount, bin) => {
    if (amount === 0) return;
    const x = chart.x(edgeOf(latencies, bin));
    const width = Math.max(chart.x(edgeOf(latencies, bin + 1)) - x - 1, 4);
    // A single slow request is what one looks for, so it must be tall enough to see and hit.
    const height = Math.max(chart.bottom - chart.y(amount), 4);
    const box = { x, y: chart.bottom - height, width, height };
    const bar = chart.addButton(box, describeBin(latencies, bin), () => choose(bin));
    bar.classList.toggle('chosen', bin === chosen);
  });
  chart.addRule(latencies.p50, 'p50');
  chart.addRule(latencies.p99, 'p99', 12);
  return chart.element;
}

export function scatter(
  latencies: Latencies,
  length: number,
  chosen: string | undefined,
  choose: (request: string) => void,
): SVGElement {
  const across = timeAxis({ start: 0, end: length }, 6);
  const chart = new Chart(
    'Latency over time',
    size,
    across,
    logAxis(rangeOf(latencies), 7, duration),
  );
  const all = latencies.points.map(({ request, start, latency }) => {
    const [x, y] = [chart.x(start), chart.y(latency)];
    const isChosen = request === chosen;
    const circle = { cx: x, cy: y, r: isChosen ? 5 : 3, class: isChosen ? 'dot chosen' : 'dot' };
    const shape = chart.add(svg('circle', circle));
    const title = `${request}: ${duration(latency)} at ${moment(start, 1000)}`;
    return { request, x, y, shape, title, choose: () => choose(request) };
  });
  const dots = all.filter(({ request }) => hasStory(request)).sort((a, b) => a.x - b.x);
  // Dots overlap, so the one that is meant is the nearest, and not the one that lies on top.
  const nearestTo = (event: MouseEvent): Mark | undefined => {
    const { x, y } = chart.pointAt(event);
    const distanceOf = (dot: { x: number; y: number }): number => Math.hypot(dot.x - x, dot.y - y);
    const near = dots.filter((dot) => distanceOf(dot) < 8);
    return near.sort((a, b) => distanceOf(a) - distanceOf(b))[0];
  };
  const caption = chart.add(svg('text', { x: chart.right, y: 10, 'text-anchor': 'end' }));
  const open = dots.find(({ request }) => request === chosen);
  const marks = new Marks(caption, dots);
  marks.followKeys(chart.element, open);
  chart.element.onpointermove = (event) => marks.highlight(nearestTo(event));
  chart.element.onclick = (event) => nearestTo(event)?.choose();
  return chart.element;
}
