// Draws the rows on screen, and over them the selection and its arrows.
import type { Spot, TraceEvent } from '../answers';
import type { Palette } from '../palette';
import { clamp } from '../scale';
import { clipped, fillRect, type Pen } from './canvas';
import { lanesIn, type Row, tracksOf } from './layout';
import { LanePainter, rectOf } from './paint_lanes';
import { ticksOf } from './paint_scales';
import type { Range, Scene } from './scene';

type Point = [x: number, y: number];

function paintRow(pen: Pen, palette: Palette, scene: Scene, row: Row): void {
  const { layout, viewport, pictures } = scene;
  const y = layout.y(row);
  if (!row.track) fillRect(pen, palette.raised, 1, 0, y, viewport.width, row.height);
  fillRect(pen, palette.grid, 1, 0, y + row.height - 1, viewport.width, 1);
  const painter = new LanePainter(pen, palette, viewport, pictures.search !== '');
  for (const strip of layout.visibleStrips([row])) {
    const { id, role } = strip.lane;
    const levels = pictures.levels.get(id);
    const boxes = pictures.events.get(id);
    if (levels) painter.levels(strip, y + strip.top, levels);
    else if (!boxes) continue;
    else if (role === 'waits') painter.states(strip, y + strip.top, boxes, scene.gapsOf(row));
    else if (role === 'samples') painter.stacks(strip, y + strip.top, boxes);
    else painter.events(role, y + strip.top, strip.height, boxes);
    if (scene.event?.lane !== id) continue;
    const [x, top, width, height] = rectOf(viewport, scene.event, y + strip.top, strip.height - 1);
    pen.strokeStyle = palette.ink;
    pen.lineWidth = 2;
    pen.strokeRect(x - 1, top, width + 1, height);
  }
  if (scene.showsPath) paintPath(pen, palette, scene, row);
}

/** Veils what is off the critical path, and underlines what is on it. */
function paintPath(pen: Pen, palette: Palette, scene: Scene, row: Row): void {
  const { layout, viewport, pictures } = scene;
  const y = layout.y(row);
  const stretches = lanesIn(row, 'path').flatMap(({ id }) => pictures.events.get(id) ?? []);
  const runs = row.track?.kind === 'thread' || row.track?.kind === 'queue';
  const veil = (left: number, right: number): void => {
    if (runs && right > left)
      fillRect(pen, palette.paper, 0.75, left, y, right - left, row.height - 1);
  };
  let reached = 0;
  for (const stretch of stretches) {
    const [x, , width] = rectOf(viewport, stretch, 0, 0);
    veil(reached, x);
    fillRect(pen, palette.second, 0.3 + 0.7 * stretch.density, x, y + row.height - 4, width, 3);
    reached = Math.max(reached, x + width);
  }
  veil(reached, viewport.width);
}

function paintRange(pen: Pen, palette: Palette, scene: Scene, range: Range): void {
  const { layout, viewport } = scene;
  const [x, , width] = rectOf(viewport, range, 0, 0);
  const isChosen = (row: Row): boolean =>
    range.tracks.length === 0 || tracksOf(row).some(({ id }) => range.tracks.includes(id));
  for (const row of layout.visibleRows().filter(isChosen)) {
    const top = Math.max(layout.y(row), layout.isFixed(row) ? 0 : layout.fixedHeight);
    fillRect(pen, palette.accent, 0.16, x, top, width, layout.y(row) + row.height - top);
  }
  for (const edge of [x, x + width])
    fillRect(pen, palette.accent, 1, edge, 0, 1, layout.screenHeight);
}

/** An end in a hidden lane is put on the row that hides it. */
function pointOf({ layout, viewport }: Scene, spot: Spot, time: number): Point | undefined {
  const strip = layout.stripOf(spot.lane);
  const owner = strip ? undefined : layout.ownerOf(spot.lane);
  const rowWith = (id?: number): Row | undefined => layout.rows.find((row) => row.id === id);
  const row = strip?.row ?? rowWith(owner?.track.id) ?? rowWith(owner?.group.id);
  if (!row) return undefined;
  const within = strip ? strip.top + strip.height / 2 : row.height / 2;
  return [clamp(viewport.x(time), -1e5, 1e5), layout.y(row) + within];
}

function paintArrows(pen: Pen, palette: Palette, scene: Scene, event: TraceEvent): void {
  pen.strokeStyle = pen.fillStyle = palette.ink;
  pen.lineWidth = 1.25;
  pen.globalAlpha = event.arrows.length > 20 ? 0.35 : 0.85;
  for (const arrow of event.arrows) {
    const isOutgoing = arrow.kind === 'launches' || arrow.kind === 'leads to';
    const [cause, effect] = isOutgoing ? [event, arrow] : [arrow, event];
    const moment = arrow.kind.endsWith('ended by') ? effect.end : effect.start;
    const from = pointOf(scene, cause, clamp(moment, cause.start, cause.end));
    const to = pointOf(scene, effect, moment);
    if (!from || !to) continue;
    const [x, y] = to;
    const bend = clamp((x - from[0]) / 2, 24, 120);
    pen.beginPath();
    pen.moveTo(...from);
    pen.bezierCurveTo(from[0] + bend, from[1], x - bend, y, x - 5, y);
    pen.stroke();
    pen.fill(new Path2D(`M${x} ${y}l-7 -4v8z`));
  }
  pen.globalAlpha = 1;
}

export function paintRows(pen: Pen, palette: Palette, scene: Scene): void {
  const { layout, viewport } = scene;
  const { fixedHeight, screenHeight } = layout;
  for (const time of ticksOf(viewport).values)
    fillRect(pen, palette.grid, 1, Math.round(viewport.x(time)), 0, 1, screenHeight);
  for (const row of layout.visibleRows()) {
    const top = layout.isFixed(row) ? 0 : fixedHeight;
    clipped(pen, [0, top, viewport.width, screenHeight], () => paintRow(pen, palette, scene, row));
  }
  if (fixedHeight > 0) fillRect(pen, palette.faint, 1, 0, fixedHeight - 1, viewport.width, 1);
  if (scene.range) paintRange(pen, palette, scene, scene.range);
  if (scene.event) paintArrows(pen, palette, scene, scene.event);
}
