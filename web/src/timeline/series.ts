// The frames, steps or requests that get a bar each above the timeline.
import type { Role, Span, Trace } from '../answers';
import { type Bar, barsOf } from '../boxes';
import { clamp } from '../scale';
import { ask, covering } from '../server';
import { Latest } from './latest';
import { pixelsPerCell } from './pictures';
import type { Viewport } from './viewport';

/** The tracks of one kind and name, in all processes. */
export interface Series {
  role: Role;
  name: string;
  lanes: number[];
  count: number;
}

/** As in the report. */
const slowFactor = 1.5;

/** Frames and steps first, and then the longest series. */
export function seriesOf({ groups }: Trace): Series[] {
  const all = new Map<string, Series>();
  for (const { kind, name, lanes } of groups.flatMap(({ tracks }) => tracks)) {
    if (kind !== 'frames' && kind !== 'requests') continue;
    const series = all.get(kind + name) ?? { role: kind, name, lanes: [], count: 0 };
    for (const lane of lanes.filter(({ role }) => role === kind)) {
      series.lanes.push(lane.id);
      series.count += lane.count;
    }
    all.set(kind + name, series);
  }
  return [...all.values()]
    .filter(({ count }) => count > 1)
    .sort((a, b) => a.role.localeCompare(b.role) || b.count - a.count);
}

/** Those of one series in a stretch of time. */
export class Bars extends Latest {
  all: Bar[] = [];
  typical = 0;

  update(series: Series | undefined, span: Span, { width }: Viewport): void {
    if (!series) return;
    const cells = Math.floor(clamp(width / pixelsPerCell, 1, 10_000));
    const parameters = { ...covering(span), cells, name: series.name };
    this.request([parameters, series.lanes], async () => {
      const { bars, typical } = await ask('bars', parameters, series.lanes);
      this.all = barsOf(bars);
      this.typical = typical;
    });
  }

  isSlow({ longest }: Bar): boolean {
    return longest > slowFactor * this.typical;
  }
}
