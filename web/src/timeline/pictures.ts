// The boxes of the lanes on screen. Until a new picture comes, the last one is drawn stretched.
import type { Lane } from '../answers';
import { type EventBox, eventBoxes, labelsOf, type LevelBox, levelBoxes } from '../boxes';
import { clamp } from '../scale';
import { ask, covering } from '../server';
import { Latest } from './latest';
import type { Viewport } from './viewport';

export const pixelsPerCell = 2;
/** The server's limits. */
const mostCells = { inLane: 10_000, inAll: 1_000_000 };

export class Pictures extends Latest {
  events = new Map<number, EventBox[]>();
  levels = new Map<number, LevelBox[]>();
  /** What the boxes' `matches` are about. */
  search = '';
  isSearchPartial = false;

  update(viewport: Viewport, lanes: Lane[], search: string): void {
    if (lanes.length === 0) return;
    const most = Math.min(mostCells.inLane, mostCells.inAll / lanes.length);
    const cells = Math.floor(clamp(viewport.width / pixelsPerCell, 1, most));
    const parameters = { ...covering(viewport), cells, search: search || undefined };
    const ids = lanes.map(({ id }) => id);
    this.request([parameters, ids], async () => {
      const picture = await ask('picture', parameters, ids);
      const counters = new Set(lanes.filter(({ role }) => role === 'counter').map(({ id }) => id));
      const labels = labelsOf(picture);
      this.events.clear();
      this.levels.clear();
      this.search = search;
      this.isSearchPartial = picture.partial;
      for (const { id, boxes } of picture.lanes) {
        if (counters.has(id)) this.levels.set(id, levelBoxes(boxes));
        else this.events.set(id, eventBoxes(boxes, labels));
      }
    });
  }
}
