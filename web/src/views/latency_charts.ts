// The latencies of one model's requests: how they are spread, and when they happened.
import type { Latencies, Span } from '../answers';
import { Chart, linearAxis, logAxis, timeAxis } from '../chart';
import { svg } from '../dom';
import { count, counted, duration, moment } from '../format';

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
    const shape = { x, y: chart.bottom - height, width, height, role: 'button', tabindex: 0 };
    const bar = chart.add(svg('rect', shape, svg('title', {}, describeBin(latencies, bin))));
    bar.setAttribute('class', bin === chosen ? 'mark chosen' : 'mark');
    bar.id = `bin-${bin}`;
    bar.onclick = () => choose(bin);
    bar.onkeydown = ({ key }) => {
      if (key !== 'Enter') return;
      choose(bin);
      // The chart is made anew, and the keyboard should stay where it was.
      requestAnimationFrame(() => document.getElementById(bar.id)?.focus());
    };
  });
  for (const [name, drop] of [['p50', 0] as const, ['p99', 12] as const]) {
    const x = chart.x(latencies[name]);
    chart.add(svg('path', { class: 'rule', d: `M${x} ${chart.top}V${chart.bottom}` }));
    chart.add(svg('text', { x: x + 3, y: chart.top + 8 + drop }, name));
  }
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
  for (const { start, latency, request } of latencies.points) {
    const title = svg('title', {}, `${request}: ${duration(latency)} at ${moment(start, 1000)}`);
    const shape = { cx: chart.x(start), cy: chart.y(latency), r: request === chosen ? 5 : 3 };
    const dot = chart.add(svg('circle', shape, title));
    dot.setAttribute('class', request === chosen ? 'mark chosen' : 'mark');
    dot.onclick = () => choose(request);
  }
  return chart.element;
}
