// Stacks groups, tracks and lanes into rows, and says which of them are on screen.
import type { Group, Lane, Role, Track } from '../answers';
import { includes } from '../format';

/** A lane's part of its row. */
export interface Strip {
  lane: Lane;
  row: Row;
  /** From the top of the row. */
  top: number;
  height: number;
}

/** A track, or without one the heading of a group. */
export interface Row {
  id: number;
  group: Group;
  track?: Track;
  top: number;
  height: number;
  strips: Strip[];
  isCollapsed: boolean;
  isPinned: boolean;
}

const headingHeight = 24;
const padding = 3;
const laneHeights: Partial<Record<Role, number>> = {
  counter: 38,
  waits: 13,
  marks: 10,
};
export const frameHeight = 13;
/** How many frames of a sampled stack are drawn. */
const mostFrames = { usually: 5, whenAsked: 100 };
const collapsed = { lanes: 8, laneHeight: 3, counterHeight: 16 };

/** More than this, and they start collapsed, to leave room for the rest. */
const mostOpen = { groups: 8, lanes: 24 };

function stripsOf(row: Row, all: Lane[], frames: number): Strip[] {
  const lanes = all.filter(({ role }) => role !== 'path');
  let top = padding;
  return (row.isCollapsed ? lanes.slice(0, collapsed.lanes) : lanes).map((lane) => {
    const thin = lane.role === 'counter' ? collapsed.counterHeight : collapsed.laneHeight;
    const stack = frameHeight * Math.min(lane.depth || 1, frames);
    const full = lane.role === 'samples' ? stack : (laneHeights[lane.role] ?? 18);
    const height = row.isCollapsed ? thin : full;
    top += height;
    return { lane, row, top: top - height, height };
  });
}

export function isCalled({ name, note }: Group | Track, wanted: string): boolean {
  return includes(`${name} ${note}`, wanted);
}

/** A collapsed group stands for all its tracks. */
export function tracksOf({ track, group, isCollapsed }: Row): Track[] {
  return track ? [track] : isCollapsed ? group.tracks : [];
}

export function lanesIn(row: Row, wanted: Role): Lane[] {
  return tracksOf(row).flatMap(({ lanes }) => lanes.filter(({ role }) => role === wanted));
}

function busiest<Owner>(all: Owner[], tracksIn: (owner: Owner) => Track[]): Owner[] {
  const counted = all.map((owner) => ({
    owner,
    events: tracksIn(owner)
      .flatMap(({ lanes }) => lanes)
      .reduce((sum, { count }) => sum + count, 0),
  }));
  return counted.sort((a, b) => b.events - a.events).map(({ owner }) => owner);
}

/** The ranks of a large job are best seen side by side, each as one row. */
function openAtFirst(groups: Group[]): Set<Group> {
  const isLargeJob = groups.filter(({ note }) => note.startsWith('rank ')).length > mostOpen.groups;
  return new Set(
    isLargeJob ? [] : busiest(groups, ({ tracks }) => tracks).slice(0, mostOpen.groups),
  );
}

function mainThreadOf({ tracks }: Group): Track | undefined {
  const threads = tracks.filter(({ kind }) => kind === 'thread');
  const withZones = threads.filter(({ lanes }) => lanes.some(({ role }) => role === 'zones'));
  return busiest(withZones.length > 0 ? withZones : threads, (track) => [track])[0];
}

export class Layout {
  /** The ids of rows that are not collapsed as they start. */
  toggled = new Set<number>();
  pinned = new Set<number>();
  /** Only tracks with this text in their name, or in that of their group, are shown. */
  filter = '';
  showsWholeStacks = false;
  rows: Row[] = [];
  height = 0;
  /** Pinned rows come first, and do not scroll. */
  pinnedHeight = 0;
  scrollTop = 0;
  screenHeight = 0;
  private strips = new Map<number, Strip>();
  private groups: Group[] = [];

  arrange(groups = this.groups): void {
    this.groups = groups;
    this.rows = [];
    this.strips.clear();
    this.height = 0;
    for (const group of groups) {
      for (const track of group.tracks) if (this.pinned.has(track.id)) this.addTrack(group, track);
    }
    this.pinnedHeight = this.height;
    const passes = (group: Group, track: Track): boolean =>
      isCalled(group, this.filter) || isCalled(track, this.filter);
    const shown = groups.filter((group) => group.tracks.some((track) => passes(group, track)));
    const open = openAtFirst(shown);
    for (const group of shown) {
      const heading = this.addRow(group, undefined, !open.has(group) && this.filter === '');
      this.height += heading.height;
      if (heading.isCollapsed) this.sketch(heading);
      for (const track of heading.isCollapsed ? [] : group.tracks)
        if (!this.pinned.has(track.id) && passes(group, track)) this.addTrack(group, track);
    }
  }

  /** Pinned rows that would fill the screen scroll like the others. */
  get fixedHeight(): number {
    return this.pinnedHeight < 0.75 * this.screenHeight ? this.pinnedHeight : 0;
  }

  isFixed(row: Row): boolean {
    return row.isPinned && this.fixedHeight > 0;
  }

  /** From the top of the screen. */
  y(row: Row): number {
    return this.isFixed(row) ? row.top : row.top - this.scrollTop;
  }

  visibleRows(): Row[] {
    return this.rows.filter((row) => this.isOnScreen(row, 0, row.height));
  }

  visibleStrips(rows = this.visibleRows()): Strip[] {
    const strips = rows.flatMap((row) => row.strips);
    return strips.filter(({ row, top, height }) => this.isOnScreen(row, top, height));
  }

  rowAt(y: number): Row | undefined {
    return this.visibleRows().find((row) => y < this.y(row) + row.height) ?? this.rows.at(-1);
  }

  stripAt(y: number): Strip | undefined {
    return this.rowAt(y)?.strips.find(({ row, top, height }) => {
      const within = y - this.y(row) - top;
      return within >= 0 && within < height;
    });
  }

  stripOf(lane: number): Strip | undefined {
    return this.strips.get(lane);
  }

  /** From one row to the other, both included. */
  tracksBetween(one?: Row, other?: Row): Track[] {
    const places = [one, other].map((end) => this.rows.findIndex((row) => row.id === end?.id));
    return this.rows
      .slice(Math.max(Math.min(...places), 0), Math.max(...places) + 1)
      .flatMap(tracksOf);
  }

  get tracks(): Track[] {
    return this.groups.flatMap((group) => group.tracks);
  }

  ownerOf(lane: number): { group: Group; track: Track } | undefined {
    for (const group of this.groups) {
      const track = group.tracks.find(({ lanes }) => lanes.some(({ id }) => id === lane));
      if (track) return { group, track };
    }
    return undefined;
  }

  toggle(ids: Set<number>, id: number): void {
    if (!ids.delete(id)) ids.add(id);
    this.arrange();
  }

  /** Expands whatever hides the lane, and scrolls if it is not plainly on screen. */
  scrollTo(lane: number): void {
    const owner = this.ownerOf(lane);
    if (!owner) return;
    const { group, track } = owner;
    if (
      !this.pinned.has(track.id) &&
      !isCalled(group, this.filter) &&
      !isCalled(track, this.filter)
    ) {
      this.filter = '';
      this.arrange();
    }
    for (const id of this.pinned.has(track.id) ? [track.id] : [group.id, track.id]) {
      if (this.rows.find((row) => row.id === id)?.isCollapsed) this.toggle(this.toggled, id);
    }
    const strip = this.stripOf(lane);
    if (!strip || this.isFixed(strip.row)) return;
    const y = this.y(strip.row) + strip.top;
    if (y < this.fixedHeight || y + strip.height > this.screenHeight)
      this.scrollTop += y - (this.fixedHeight + this.screenHeight) / 2;
  }

  /** Only rows on screen have buttons, so this lets Tab go on to the rows before and after. */
  showNeighboursOf(id: number): void {
    const row = this.rows.find((each) => each.id === id);
    if (!row || this.isFixed(row)) return;
    const lowest = row.top + row.height + headingHeight - this.screenHeight;
    const highest = Math.max(row.top - headingHeight - this.fixedHeight, 0);
    this.scrollTop = Math.max(Math.min(this.scrollTop, highest), lowest);
  }

  private isOnScreen(row: Row, top: number, height: number): boolean {
    const y = this.y(row) + top;
    return this.isFixed(row) || (y + height > this.fixedHeight && y < this.screenHeight);
  }

  private addRow(group: Group, track: Track | undefined, startsCollapsed: boolean): Row {
    const { id } = track ?? group;
    const row = {
      id,
      group,
      track,
      top: this.height,
      height: headingHeight,
      strips: [],
      isCollapsed: startsCollapsed !== this.toggled.has(id),
      isPinned: this.pinned.has(id),
    };
    this.rows.push(row);
    return row;
  }

  /** A collapsed group shows the states and the outermost zones of its main thread. */
  private sketch(heading: Row): void {
    const { id = 0, lanes = [] } = mainThreadOf(heading.group) ?? {};
    if (this.pinned.has(id)) return;
    const shown = lanes.filter(({ role }) => role === 'waits' || role === 'zones').slice(0, 3);
    const height = (headingHeight - 2 * padding) / shown.length;
    heading.strips = shown.map((lane, i) => ({
      lane,
      row: heading,
      top: padding + i * height,
      height,
    }));
    for (const strip of heading.strips) this.strips.set(strip.lane.id, strip);
  }

  private addTrack(group: Group, track: Track): void {
    const isTall = track.lanes.length > mostOpen.lanes;
    const isMain = isTall && group === this.groups[0] && track === mainThreadOf(group);
    const row = this.addRow(group, track, isTall && !isMain);
    row.strips = stripsOf(
      row,
      track.lanes,
      mostFrames[this.showsWholeStacks ? 'whenAsked' : 'usually'],
    );
    for (const strip of row.strips) {
      this.strips.set(strip.lane.id, strip);
      row.height = Math.max(row.height, strip.top + strip.height + padding);
    }
    this.height += row.height;
  }
}
