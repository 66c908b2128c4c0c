// All events of one name: a histogram of their lengths, and a list of them.
import * as address from '../address';
import type { Instance, Instances, Place, TraceEvent } from '../answers';
import { Chart, logAxis } from '../chart';
import { action, aside, type Child, choice, el } from '../dom';
import { count, counted, duration, exactly, moment } from '../format';
import { fill } from '../waiting';
import { column, columns } from './columns';
import { statisticsOf } from './details';

const bins = 48;
const orders = ['longest', 'shortest', 'earliest'] as const;

/** At least 1, so that it has a logarithm. */
function lengthOf({ start, end }: Instance): number {
  return Math.max(end - start, 1);
}

/** Both axes are logarithms, so that a single slow one shows beside a million others. */
function histogram(event: TraceEvent, all: Instances, visit: (place: Place) => void): SVGElement {
  const low = lengthOf(all.shortest[0] ?? event) / 1.1;
  const high = lengthOf(all.longest[0] ?? event) * 1.1;
  const edgeOf = (bin: number): number => low * (high / low) ** (bin / bins);
  const filled = new Map<number, { amount: number; example: Instance }>();
  for (const bucket of all.buckets) {
    const bin = Math.floor((bins * Math.log(lengthOf(bucket) / low)) / Math.log(high / low));
    filled.set(bin, { amount: (filled.get(bin)?.amount ?? 0) + bucket.count, example: bucket });
  }
  const most = Math.max(...[...filled.values()].map(({ amount }) => amount), 2);
  const across = logAxis({ start: low, end: high }, 6, duration);
  const up = logAxis({ start: 0.6, end: most }, 3, count);
  const chart = new Chart('Histogram of durations', { width: 460, height: 140 }, across, up);
  for (const [bin, { amount, example }] of filled) {
    const [x, y] = [chart.x(edgeOf(bin)), chart.y(amount)];
    const box = { x, y, width: chart.x(edgeOf(bin + 1)) - x - 1, height: chart.bottom - y };
    const title = `${counted(amount, 'event')} of about ${duration(lengthOf(example))}`;
    chart.addButton(box, title, () => visit(example));
  }
  chart.addRule(lengthOf(all.typical), 'typical');
  chart.addRule(lengthOf(event), 'this one', 12, 'rule chosen');
  return chart.element;
}

export function instancesOf(
  event: TraceEvent,
  all: Instances | null,
  visit: (place: Place) => void,
): Child[] {
  if (!all) return [];
  const list = el('div', { class: 'instances' });
  const some = all.count > all.longest.length ? ` ${count(all.longest.length)}` : '';
  const titles = orders.map((order) => [order, `The${some} ${order} first`] as const);
  const order = choice('Order', titles, (value) => {
    address.remember({ order: value });
    show();
  });
  const show = (): void => {
    const chosen = orders.find((each) => each === address.text('order')) ?? 'longest';
    order.value = chosen;
    const entries = all[chosen].map((each) => {
      const length = each.end - each.start;
      const entry = action(duration(length), () => visit(each), exactly(length));
      entry.setAttribute(
        'aria-current',
        String(each.lane === event.lane && each.ordinal === event.ordinal),
      );
      return el('div', {}, entry, ' ', aside(`at ${moment(each.start, 1000)}`));
    });
    fill(list, entries);
  };
  show();
  return [
    columns(
      column('Durations', [], histogram(event, all, visit)),
      statisticsOf(event),
      column('Instances', [], order, list),
    ),
  ];
}
