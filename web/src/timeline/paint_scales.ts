// Draws the two strips above the rows: the overview of the whole trace, and the ruler.
import { moment } from '../format';
import type { Palette } from '../palette';
import { ticks } from '../scale';
import { fillRect, type Pen } from './canvas';
import { paintOutliers } from './paint_bars';
import type { Scene } from './scene';
import type { Viewport } from './viewport';

export function ticksOf(viewport: Viewport): ReturnType<typeof ticks> {
  return ticks(viewport, viewport.width / 120);
}

export function paintRuler(pen: Pen, palette: Palette, { viewport }: Scene): void {
  const { step, values } = ticksOf(viewport);
  const height = pen.canvas.clientHeight;
  for (const time of values) {
    const x = Math.round(viewport.x(time));
    fillRect(pen, palette.line, 1, x, 4, 1, height);
    pen.fillStyle = palette.faint;
    pen.fillText(moment(time, step), x + 5, height / 2 + 1);
  }
}

export function paintOverview(pen: Pen, palette: Palette, scene: Scene): void {
  const { trace, viewport } = scene;
  const { width, whole } = viewport;
  const { bin, events, gpu } = trace.overview;
  const height = pen.canvas.clientHeight;
  const x = (time: number): number => ((time - whole.start) / (whole.end - whole.start)) * width;
  const bands = [
    { levels: events, colour: palette.accent },
    { levels: gpu, colour: palette.second },
  ].filter(({ levels }) => levels.some((level) => level > 0));
  const bandHeight = height / bands.length;
  bands.forEach(({ levels, colour }, band) => {
    const highest = Math.max(...levels);
    const bars = new Path2D();
    levels.forEach((level, i) => {
      // The root keeps quiet stretches visible beside a burst.
      const size = Math.sqrt(level / highest) * (bandHeight - 3);
      bars.rect(x(i * bin), (band + 1) * bandHeight - size, x(bin) - x(0), size);
    });
    pen.fillStyle = colour;
    pen.globalAlpha = 0.6;
    pen.fill(bars);
  });
  const [left, right] = [x(viewport.start), x(viewport.end)];
  fillRect(pen, palette.raised, 0.7, 0, 0, left, height);
  fillRect(pen, palette.raised, 0.7, right, 0, width - right, height);
  paintOutliers(pen, palette, scene.allBars, x);
  pen.strokeStyle = palette.ink;
  pen.strokeRect(left + 0.5, 0.5, Math.max(right - left - 1, 1), height - 1);
}
