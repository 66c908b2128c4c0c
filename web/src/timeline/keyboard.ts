// What keys do on the timeline.
import type { Pointer } from './pointer';
import type { Scene } from './scene';
import type { Selector } from './selector';

/** A tap moves as far as holding the key for this long, in milliseconds. */
const tap = 120;

export class Keyboard {
  /** By their place, not their letter, so that they lie together on any layout. */
  private readonly motions: Record<string, ((millis: number) => void) | undefined> = {
    KeyW: (millis) => this.zoom(2 ** (-millis / 200)),
    KeyS: (millis) => this.zoom(2 ** (millis / 200)),
    KeyA: (millis) => this.scene.viewport.pan(-millis),
    KeyD: (millis) => this.scene.viewport.pan(millis),
  };
  private readonly held = new Set<string>();

  constructor(
    private readonly scene: Scene,
    private readonly selector: Selector,
    private readonly pointer: Pointer,
  ) {
    addEventListener('keyup', ({ code }) => this.held.delete(code));
    addEventListener('blur', () => this.held.clear());
  }

  /** Says whether the key means anything here. */
  press({ code, key, repeat }: KeyboardEvent): boolean {
    const motion = this.motions[code];
    if (motion && !repeat) this.hold(code, motion);
    const action = motion ? undefined : this.actionOf(key.toLowerCase());
    action?.();
    return Boolean(motion ?? action);
  }

  private actionOf(key: string): (() => void) | undefined {
    const { selector } = this;
    const { viewport, event, range } = this.scene;
    const { start, end } = event ?? viewport;
    const selection = event ?? range;
    const actions: Record<string, (() => void) | undefined> = {
      '0': () => viewport.show(viewport.whole),
      f: selection && (() => viewport.frame(selection)),
      m: () => selector.selectRange({ start, end, tracks: [] }),
      n: () => selector.stepByName(1),
      p: () => selector.stepByName(-1),
      b: () => selector.selectBar(viewport),
      c: () => {
        this.scene.showsPath = this.scene.hasPath && !this.scene.showsPath;
        this.scene.changed();
      },
      escape: () => selector.selectRange(),
      arrowleft: () => selector.stepAlong(-1),
      arrowright: () => selector.stepAlong(1),
      ',': () => selector.stepAlong(-1),
      '.': () => selector.stepAlong(1),
      arrowup: () => selector.stepAcross(-1),
      arrowdown: () => selector.stepAcross(1),
      '[': () => selector.followFirst('launched by', 'comes from', 'ended by', 'probably ended by'),
      ']': () => selector.followFirst('launches', 'leads to'),
    };
    return actions[key];
  }

  private hold(code: string, motion: (millis: number) => void): void {
    motion(tap);
    this.pointer.tooltip.hidden = true;
    if (this.held.has(code)) return;
    this.held.add(code);
    let reached = performance.now() + tap;
    const step = (now: number): void => {
      if (!this.held.has(code)) return;
      if (now > reached) motion(Math.min(now - reached, tap));
      reached = Math.max(reached, now);
      requestAnimationFrame(step);
    };
    requestAnimationFrame(step);
  }

  /** Around the pointer, or else the selected event, or else the middle. */
  private zoom(factor: number): void {
    const { viewport, event } = this.scene;
    const atEvent = event ? viewport.x((event.start + event.end) / 2) : -1;
    const otherwise = atEvent >= 0 && atEvent <= viewport.width ? atEvent : viewport.width / 2;
    viewport.zoom(factor, this.pointer.x ?? otherwise);
  }
}
