import type { Palette } from '../palette';

export type Pen = CanvasRenderingContext2D;

/** Clears a canvas and fits it to its element. The pen then counts in CSS pixels. */
export function freshPen(canvas: HTMLCanvasElement, palette: Palette): Pen {
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error('this browser cannot draw on a canvas');
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = palette.font;
  pen.textBaseline = 'middle';
  return pen;
}

export function fillRect(pen: Pen, colour: string, alpha: number, ...rect: Rect): void {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.fillRect(...rect);
  pen.globalAlpha = 1;
}

export type Rect = [x: number, y: number, width: number, height: number];

export function clipped(pen: Pen, rect: Rect, draw: () => void): void {
  pen.save();
  pen.beginPath();
  pen.rect(...rect);
  pen.clip();
  draw();
  pen.restore();
}
