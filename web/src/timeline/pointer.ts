// What the mouse does on the rows and the overview. It follows Perfetto's conventions.
import type { Span } from '../answers';
import { type Bar, type EventBox, levelAt } from '../boxes';
import { drag, el } from '../dom';
import { counted, duration, shortened } from '../format';
import { between } from '../scale';
import { frameHeight, type Strip } from './layout';
import { placeOf } from './paint_bars';
import { levelText, lifeOf, nameOf } from './paint_lanes';
import { pixelsPerCell } from './pictures';
import type { Scene } from './scene';
import type { Selector } from './selector';
import { framesIn } from './stacks';

/** How far off a click may be, and how far a press moves before it is a drag, in pixels. */
const slack = 4;
const longestTip = 75;
/** How the server ends the name of a wait whose edges it does not know. */
const estimated = ' (estimated)';

function positionOf(event: MouseEvent, element: Element): { x: number; y: number } {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

export class Pointer {
  readonly tooltip = el('div', { class: 'tooltip', role: 'tooltip', hidden: '' });
  /** Where it is over the rows, if it is; keys zoom around that. */
  x?: number;

  constructor(
    private readonly scene: Scene,
    private readonly selector: Selector,
    private readonly rows: HTMLElement,
    bars: HTMLElement,
  ) {
    bars.onclick = (event) => {
      const bar = this.barAt(positionOf(event, bars).x);
      const cell = (pixelsPerCell * scene.viewport.length) / scene.viewport.width;
      if (bar)
        selector.selectBar({ start: bar.start, end: bar.start + (bar.count > 1 ? 2 * cell : 0) });
    };
    bars.onpointermove = (event) => {
      const bar = this.barAt(positionOf(event, bars).x);
      const which = bar && bar.count > 1 ? `, the longest of ${bar.count}` : '';
      this.showTooltip(event, bar ? `${duration(bar.longest)}${which}` : '');
    };
    rows.onpointerdown = (event) => this.press(event);
    rows.onpointermove = (event) => this.hover(event);
    rows.onpointerleave = bars.onpointerleave = () => {
      this.x = undefined;
      this.tooltip.hidden = true;
    };
    rows.ondblclick = () => {
      if (scene.event) scene.viewport.frame(scene.event);
    };
  }

  /** Up and down is left to the browser, which scrolls the rows. */
  wheel(event: WheelEvent): void {
    const { viewport } = this.scene;
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    this.tooltip.hidden = true;
    if (event.ctrlKey || event.metaKey) {
      const x = Math.max(positionOf(event, this.rows).x, 0);
      viewport.zoom(2 ** ((event.deltaY * pixels) / 200), x);
    } else if (Math.abs(sideways) >= Math.abs(event.deltaY)) {
      viewport.pan(sideways * pixels);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** A drag shows that stretch, or slides the view if it starts in it. A click goes there. */
  pressOverview(press: PointerEvent, overview: HTMLElement): void {
    const { viewport } = this.scene;
    const { whole, start, end, length, width } = viewport;
    const scale = (whole.end - whole.start) / width;
    const timeOf = (event: MouseEvent): number =>
      whole.start + positionOf(event, overview).x * scale;
    const first = timeOf(press);
    const slides = first > start && first < end && length < 0.9 * (whole.end - whole.start);
    const move = (event: PointerEvent): void => {
      const shift = timeOf(event) - first;
      if (slides) viewport.show({ start: start + shift, end: end + shift });
      else if (Math.abs(shift) > slack * scale) viewport.show(between(first, first + shift));
    };
    if (!slides) viewport.show({ start: first - length / 2, end: first + length / 2 });
    drag(press, move);
  }

  private press(press: PointerEvent): void {
    if (press.button === 2) return;
    if (press.shiftKey || press.button === 1 || press.pointerType === 'touch') this.pan(press);
    else this.select(press);
  }

  private pan(press: PointerEvent): void {
    let last = press;
    const move = (event: PointerEvent): void => {
      this.scene.layout.scrollTop -= event.clientY - last.clientY;
      this.scene.viewport.pan(last.clientX - event.clientX);
      last = event;
    };
    drag(press, move, (event) => {
      if (Math.abs(event.clientX - press.clientX) <= slack) this.click(press);
    });
  }

  private select(press: PointerEvent): void {
    const { scene } = this;
    const first = positionOf(press, this.rows);
    const firstTime = scene.viewport.timeAt(first.x);
    const firstRow = scene.layout.rowAt(first.y);
    let isDrag = false;
    const move = (event: PointerEvent): void => {
      const { x, y } = positionOf(event, this.rows);
      isDrag ||= Math.abs(x - first.x) > slack;
      if (!isDrag) return;
      const tracks = scene.layout
        .tracksBetween(firstRow, scene.layout.rowAt(y))
        .map(({ id }) => id);
      scene.range = { ...between(firstTime, scene.viewport.timeAt(x)), tracks };
      scene.isFollowing = false;
      scene.changed();
    };
    drag(press, move, () => {
      if (isDrag) this.selector.selectRange(scene.range);
      else this.click(press);
    });
  }

  private click(event: MouseEvent): void {
    const { x, y } = positionOf(event, this.rows);
    const strip = this.scene.layout.stripAt(y);
    const box = strip && this.boxAt(strip, x);
    if (box) this.selector.selectBox(strip.lane.id, box);
    else this.selector.selectRange();
  }

  private boxAt(strip: Strip, x: number): EventBox | undefined {
    const { viewport, pictures } = this.scene;
    let nearest: EventBox | undefined;
    let least = slack;
    for (const box of pictures.events.get(strip.lane.id) ?? []) {
      const distance = Math.max(viewport.x(box.start) - x, x - viewport.x(box.end), 0);
      if (distance <= least) [nearest, least] = [box, distance];
    }
    return nearest;
  }

  /** Among narrow bars, the tallest within reach is what the user aims at. */
  private barAt(x: number): Bar | undefined {
    const near = this.scene.bars.all.filter((bar) => {
      const [left, width] = placeOf(this.scene, bar);
      const margin = width > 2 * slack ? 0.5 : slack;
      return x >= left - margin && x <= left + width + margin;
    });
    return near.sort((a, b) => b.longest - a.longest)[0];
  }

  /** `y` counts from the top of the strip. */
  private describe(strip: Strip, x: number, y: number): string {
    const { viewport, pictures } = this.scene;
    const { id, role } = strip.lane;
    const level = levelAt(pictures.levels.get(id) ?? [], viewport.timeAt(x));
    if (level) {
      const isWithin = x <= viewport.x(level.end) + 1;
      const values = new Set(isWithin ? [level.low, level.high] : [level.last]);
      return [...values].map((value) => levelText(strip.row.track, value)).join(' to ');
    }
    const box = this.boxAt(strip, x);
    const isNow = ({ start, end }: Span): boolean => x >= viewport.x(start) && x <= viewport.x(end);
    const isKnown =
      role === 'waits' && isNow(lifeOf(strip)) && !this.scene.gapsOf(strip.row).some(isNow);
    const isEstimate = pictures.events.get(id)?.some(({ name }) => name.text.endsWith(estimated));
    if (!box) return isKnown ? `running${isEstimate ? estimated : ''}` : '';
    if (role === 'samples') {
      const frames = framesIn(
        pictures.events.get(id) ?? [],
        Math.floor(strip.height / frameHeight) || 1,
      )(box);
      return shortened((frames[Math.floor(y / frameHeight)] ?? box.name).text, longestTip);
    }
    const name = shortened(nameOf(box, role), longestTip);
    if (box.count > 1) return `${counted(box.count, 'event')}, such as ${name}`;
    const length = box.end > box.start ? `${duration(box.end - box.start)}  ` : '';
    return `${length}${name}${box.unfinished ? ' (unfinished)' : ''}`;
  }

  private hover(event: PointerEvent): void {
    const { x, y } = positionOf(event, this.rows);
    this.x = x;
    const strip = event.buttons === 0 ? this.scene.layout.stripAt(y) : undefined;
    const top = strip ? this.scene.layout.y(strip.row) + strip.top : 0;
    this.showTooltip(event, strip ? this.describe(strip, x, y - top) : '');
  }

  private showTooltip(event: PointerEvent, text: string): void {
    const { tooltip } = this;
    tooltip.textContent = text;
    tooltip.hidden = tooltip.textContent === '';
    const room = innerWidth - tooltip.offsetWidth - 8;
    tooltip.style.translate = `${Math.min(event.clientX + 12, room)}px ${event.clientY + 16}px`;
  }
}
