// Stacks groups, tracks and lanes into rows, and says which of them are on screen.
import type { Group, Lane, Role, Track } from '../answers';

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
  samples: 9,
  waits: 14,
  marks: 10,
};
const collapsed = { lanes: 8, laneHeight: 3, counterHeight: 16 };

/** More than this, and they start collapsed, to leave room for the rest. */
const mostOpen = { groups: 8, lanes: 24 };

function stripsOf(row: Row, lanes: Lane[]): Strip[] {
  let top = padding;
  return (row.isCollapsed ? lanes.slice(0, collapsed.lanes) : lanes).map((lane) => {
    const thin = lane.role === 'counter' ? collapsed.counterHeight : collapsed.laneHeight;
    const height = row.isCollapsed ? thin : (laneHeights[lane.role] ?? 18);
    top += height;
    return { lane, row, top: top - height, height };
  });
}

function busiestOf(groups: Group[]): Set<Group> {
  const counted = groups.map((group) => ({
    group,
    events: group.tracks.flatMap(({ lanes }) => lanes).reduce((sum, { count }) => sum + count, 0),
  }));
  counted.sort((a, b) => b.events - a.events);
  return new Set(counted.slice(0, mostOpen.groups).map(({ group }) => group));
}

export class Layout {
  /** The ids of rows that are not collapsed as they start. */
  toggled = new Set<number>();
  pinned = new Set<number>();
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
    const open = busiestOf(groups);
    groups.forEach((group) => {
      const heading = this.addRow(group, undefined, !open.has(group));
      this.height += heading.height;
      if (heading.isCollapsed) return;
      for (const track of group.tracks) if (!this.pinned.has(track.id)) this.addTrack(group, track);
    });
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

  /** From one to the other, both included. */
  rowsBetween(ids: number[]): Row[] {
    const places = ids.map((id) => this.rows.findIndex((row) => row.id === id));
    if (places.length === 0 || places.includes(-1)) return this.rows;
    return this.rows.slice(Math.min(...places), Math.max(...places) + 1);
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
    for (const id of this.pinned.has(track.id) ? [track.id] : [group.id, track.id]) {
      if (this.rows.find((row) => row.id === id)?.isCollapsed) this.toggle(this.toggled, id);
    }
    const strip = this.stripOf(lane);
    if (!strip || this.isFixed(strip.row)) return;
    const y = this.y(strip.row) + strip.top;
    if (y < this.fixedHeight || y + strip.height > this.screenHeight)
      this.scrollTop += y - (this.fixedHeight + this.screenHeight) / 2;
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

  private addTrack(group: Group, track: Track): void {
    const isMain = track === this.groups[0]?.tracks[0] && track.kind === 'thread';
    const row = this.addRow(group, track, !isMain && track.lanes.length > mostOpen.lanes);
    row.strips = stripsOf(row, track.lanes);
    for (const strip of row.strips) {
      this.strips.set(strip.lane.id, strip);
      row.height = Math.max(row.height, strip.top + strip.height + padding);
    }
    this.height += row.height;
  }
}
