// Colours. A name has the same hue in every view and every trace.

// Reds are left to gaps and errors.
const hues = [28, 42, 58, 88, 135, 162, 184, 200, 216, 238, 262, 288, 318];

export function hueOf(name: string): number {
  let hash = 2166136261;
  // Numbered names, such as steps or layers, belong together.
  for (const character of name.replace(/\d+/g, ''))
    hash = Math.imul(hash ^ character.charCodeAt(0), 16777619);
  return hues[(hash >>> 8) % hues.length] ?? 0;
}

/** What the style sheet says now, for drawing on a canvas. */
export class Palette {
  private readonly style = getComputedStyle(document.documentElement);
  readonly paper = this.variable('paper');
  readonly raised = this.variable('raised');
  readonly ink = this.variable('ink');
  readonly faint = this.variable('faint');
  readonly line = this.variable('line');
  readonly grid = this.variable('grid');
  readonly accent = this.variable('accent');
  readonly second = this.variable('second');
  readonly alarm = this.variable('alarm');
  readonly running = this.variable('running');
  readonly font = `11px ${this.variable('sans')}`;
  private readonly tone = this.variable('tone');

  ofHue(hue: number): string {
    return `hsl(${hue} ${this.tone})`;
  }

  private variable(name: string): string {
    return this.style.getPropertyValue(`--${name}`).trim();
  }
}
