// Puts the timeline's parts together, and draws a frame whenever the scene changes.
import type { Trace } from '../answers';
import { aside, choice, drag, el, isTyping } from '../dom';
import { count, duration } from '../format';
import { Palette } from '../palette';
import type { View } from '../view';
import { freshPen } from './canvas';
import { Keyboard } from './keyboard';
import { Labels } from './labels';
import { paintBars } from './paint_bars';
import { paintRows } from './paint_rows';
import { paintOverview, paintRuler } from './paint_scales';
import { Pointer } from './pointer';
import { Scene } from './scene';
import { Selector } from './selector';
import { Toolbar } from './toolbar';

/** Dragging it changes the height of the panel under it. */
function dividerOver(panel: HTMLElement): HTMLElement {
  const divider = el('div', { class: 'divider' });
  divider.onpointerdown = (press) => {
    const bottom = press.clientY + panel.offsetHeight;
    drag(press, ({ clientY }) => (panel.style.height = `${bottom - clientY}px`));
  };
  return divider;
}

export class Timeline implements View {
  readonly element = el('section', { class: 'timeline', 'aria-label': 'Timeline' });
  private readonly overview = el('canvas', { class: 'overview', 'aria-label': 'Overview' });
  private readonly bars = el('canvas', { class: 'bars', 'aria-label': 'Bars' });
  private readonly seriesChoice = choice('Series', [], (name) => {
    this.scene.seriesName = name;
    this.redraw();
  });
  private readonly typical = aside('');
  private readonly series = el('div', { class: 'series' }, this.seriesChoice, this.typical);
  private readonly ruler = el('canvas', { class: 'ruler' });
  private readonly length = el('output', { class: 'length', 'aria-label': 'Time on screen' });
  private readonly rows = el('canvas', { class: 'rows', 'aria-label': 'Events' });
  /** The stage is as tall as the screen and sticks to it. The filler gives the rest to scroll. */
  private readonly stage = el('div', { class: 'stage' });
  private readonly filler = el('div');
  private readonly scroller = el('div', { class: 'scroller' }, this.stage, this.filler);
  private readonly scene: Scene;
  private readonly selector: Selector;
  private readonly toolbar: Toolbar;
  private readonly labels: Labels;
  private isFramePending = false;

  constructor(trace: Trace) {
    const redraw = (): void => this.redraw();
    this.scene = new Scene(trace, redraw);
    this.selector = new Selector(this.scene);
    this.toolbar = new Toolbar(this.scene, this.selector);
    this.labels = new Labels(this.scene);
    const pointer = new Pointer(this.scene, this.selector, this.rows, this.bars);
    const keyboard = new Keyboard(this.scene, this.selector, pointer);

    const panel = this.selector.panel.element;
    const scales = el('div', { class: 'scales' });
    scales.append(this.overview, this.series, this.bars, this.length, this.ruler);
    this.stage.append(this.labels.element, this.rows);
    this.element.append(this.toolbar.element, scales, this.scroller, dividerOver(panel), panel);
    this.element.append(pointer.tooltip);

    this.overview.onpointerdown = (event) => pointer.pressOverview(event, this.overview);
    for (const part of [scales, this.scroller])
      part.addEventListener('wheel', (event) => pointer.wheel(event), { passive: false });
    this.scroller.onscroll = () => {
      this.scene.layout.scrollTop = this.scroller.scrollTop;
      redraw();
    };
    addEventListener('keydown', (event) => {
      if (this.takes(event) && (this.searchKey(event) || keyboard.press(event)))
        event.preventDefault();
    });
    addEventListener('themechange', redraw);
    new ResizeObserver(redraw).observe(this.scroller);
  }

  show(): void {
    this.measure();
    this.scene.restore();
    this.selector.restore();
  }

  update(trace: Trace): void {
    this.scene.grow(trace);
    this.selector.refresh();
  }

  private takes(event: KeyboardEvent): boolean {
    const scrollsPanel =
      event.key.startsWith('Arrow') && event.target === this.selector.panel.element;
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    return this.element.isConnected && !isTyping(event) && !isShortcut && !scrollsPanel;
  }

  private searchKey({ key, shiftKey, target }: KeyboardEvent): boolean {
    const isOnControl = target instanceof Element && target.matches('a, button, summary');
    if (key === '/') this.toolbar.input.select();
    else if (key === 'Enter' && !isOnControl) this.toolbar.search(shiftKey);
    else return false;
    return true;
  }

  private redraw(): void {
    this.element.setAttribute('aria-busy', 'true');
    if (this.isFramePending) return;
    this.isFramePending = true;
    requestAnimationFrame(() => {
      this.isFramePending = false;
      if (this.element.isConnected) this.draw();
    });
  }

  private measure(): void {
    const { layout, viewport } = this.scene;
    layout.screenHeight = this.scroller.clientHeight;
    this.stage.style.height = `${layout.screenHeight}px`;
    viewport.width = Math.max(this.rows.clientWidth, 1);
    this.element.style.setProperty('--rows-width', `${viewport.width}px`);
  }

  private describeSeries(): void {
    const { allSeries, series, bars } = this.scene;
    this.series.hidden = this.bars.hidden = !series;
    if (!series) return;
    if (this.seriesChoice.length !== allSeries.length)
      this.seriesChoice.replaceChildren(
        ...allSeries.map(({ name }) => el('option', { value: name }, name)),
      );
    this.seriesChoice.value = series.name;
    const typical = bars.typical > 0 ? `, typically ${duration(bars.typical)}` : '';
    this.typical.textContent = `${count(series.count)} in all${typical}`;
  }

  private draw(): void {
    const { scene, scroller, selector } = this;
    const { layout, viewport } = scene;
    this.describeSeries();
    this.measure();
    this.filler.style.height = `${Math.max(layout.height - layout.screenHeight, 0)}px`;
    if (scroller.scrollTop !== layout.scrollTop) scroller.scrollTop = layout.scrollTop;
    layout.scrollTop = scroller.scrollTop;
    scene.fetch();

    const palette = new Palette();
    paintOverview(freshPen(this.overview, palette), palette, scene);
    if (scene.series) paintBars(freshPen(this.bars, palette), palette, scene);
    paintRuler(freshPen(this.ruler, palette), palette, scene);
    paintRows(freshPen(this.rows, palette), palette, scene);
    this.labels.update();
    this.toolbar.update();
    this.length.value = duration(viewport.length);
    if (!selector.isWaiting) scene.save();
    if (!scene.isWaiting && !selector.isWaiting) this.element.removeAttribute('aria-busy');
  }
}
