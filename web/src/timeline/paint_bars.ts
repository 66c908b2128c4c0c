// Draws a bar for each frame, step or request, and the slowest of them in the overview.
import type { Bar } from '../boxes';
import type { Palette } from '../palette';
import { fillRect, type Pen } from './canvas';
import { rectOf } from './paint_lanes';
import type { Scene } from './scene';
import type { Bars } from './series';

const typicalShare = 0.3;
const narrowestSlow = 3;

/** Beyond the typical, heights are logarithms, so that no outlier flattens the rest. */
function heightsOf({ all, typical }: Bars): (bar: Bar) => number {
  const usual = Math.max(typical, 1);
  const most = all.reduce((ratio, { longest }) => Math.max(ratio, longest / usual), 3);
  return ({ longest }) =>
    longest <= usual
      ? (typicalShare * longest) / usual
      : typicalShare + ((1 - typicalShare) * Math.log(longest / usual)) / Math.log(most);
}

/** Its left edge and width. Requests overlap, so each has a narrow bar at its start. */
export function placeOf({ viewport, bars, series }: Scene, bar: Bar): [number, number] {
  const [x, , width] = rectOf(viewport, bar, 0, 0);
  if (series?.role === 'requests') return [viewport.x(bar.start), narrowestSlow];
  return [x, Math.max(width > 4 ? width - 1 : width, bars.isSlow(bar) ? narrowestSlow : 1)];
}

export function paintBars(pen: Pen, palette: Palette, scene: Scene): void {
  const { bars, viewport, event, series } = scene;
  const room = pen.canvas.clientHeight;
  const shareOf = heightsOf(bars);
  // The slow ones are drawn over their neighbours.
  for (const bar of [...bars.all].sort((a, b) => a.longest - b.longest)) {
    const [x, width] = placeOf(scene, bar);
    const height = Math.max(shareOf(bar) * (room - 2), 1);
    const isChosen = event?.start === bar.start && series?.lanes.includes(event.lane);
    const colour = bars.isSlow(bar) ? palette.alarm : palette.accent;
    const alpha = isChosen || bars.isSlow(bar) ? 1 : 0.45;
    fillRect(pen, colour, alpha, x, room - height, width, height);
    if (isChosen) fillRect(pen, palette.ink, 1, x, room - 3, width, 3);
  }
  fillRect(pen, palette.faint, 0.5, 0, room - typicalShare * (room - 2), viewport.width, 0.5);
}

export function paintOutliers(
  pen: Pen,
  palette: Palette,
  bars: Bars,
  x: (time: number) => number,
): void {
  const most = 20;
  const shareOf = heightsOf(bars);
  const slow = bars.all.filter((bar) => bars.isSlow(bar)).sort((a, b) => b.longest - a.longest);
  for (const bar of slow.slice(0, most)) {
    const height = shareOf(bar) * pen.canvas.clientHeight;
    fillRect(pen, palette.alarm, 1, x(bar.start) - 1, 0, narrowestSlow, height);
  }
}
