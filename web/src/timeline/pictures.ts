// The boxes of the lanes on screen. Until a new picture comes, the last one is drawn stretched.
import type { Lane } from '../answers';
import { type EventBox, eventBoxes, type LevelBox, levelBoxes, named } from '../boxes';
import { clamp } from '../scale';
import { ask, covering } from '../server';
import { attempt } from '../waiting';
import type { Viewport } from './viewport';

const pixelsPerCell = 2;
/** The server's limits. */
const mostCells = { inLane: 10_000, inAll: 1_000_000 };

export class Pictures {
  events = new Map<number, EventBox[]>();
  levels = new Map<number, LevelBox[]>();
  /** One question at a time: a slow server then skips pictures instead of falling behind. */
  isWaiting = false;
  private lastQuestion = '';

  constructor(private readonly onArrival: () => void) {}

  expire(): void {
    this.lastQuestion = '';
  }

  request(viewport: Viewport, lanes: Lane[]): void {
    if (this.isWaiting || lanes.length === 0) return;
    const most = Math.min(mostCells.inLane, mostCells.inAll / lanes.length);
    const cells = Math.floor(clamp(viewport.width / pixelsPerCell, 1, most));
    const parameters = { ...covering(viewport), cells };
    const ids = lanes.map(({ id }) => id);
    const question = JSON.stringify([parameters, ids]);
    if (question === this.lastQuestion) return;
    this.lastQuestion = question;
    this.isWaiting = true;

    const counters = new Set(lanes.filter(({ role }) => role === 'counter').map(({ id }) => id));
    const arrival = ask('picture', parameters, ids).then((picture) => {
      const names = picture.names.map(named);
      this.events.clear();
      this.levels.clear();
      for (const { id, boxes } of picture.lanes) {
        if (counters.has(id)) this.levels.set(id, levelBoxes(boxes));
        else this.events.set(id, eventBoxes(boxes, names));
      }
    });
    attempt(
      arrival.finally(() => {
        this.isWaiting = false;
        this.onArrival();
      }),
    );
  }
}
