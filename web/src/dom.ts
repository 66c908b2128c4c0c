// Builds elements. Strings become text nodes, never markup, so no name from a trace can be code.

export type Child = Node | string;
type Attributes = Record<string, string | number>;

function furnish<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function button(face: Child, label: string, act: () => void): HTMLButtonElement {
  const element = el('button', { type: 'button', title: label, 'aria-label': label }, face);
  element.onclick = act;
  return element;
}

/** A button that looks like a link. */
export function action(text: string, act: () => void, label = text): HTMLButtonElement {
  const element = button(text, label, act);
  element.className = 'link';
  return element;
}

/** Options are pairs of a value and its title. */
export function choice(
  label: string,
  options: (readonly [string | number, string])[],
  choose: (value: string) => void,
): HTMLSelectElement {
  const element = el('select', { 'aria-label': label, title: label });
  element.append(...options.map(([value, title]) => el('option', { value }, title)));
  element.onchange = () => choose(element.value);
  return element;
}

export function checkbox(label: string, choose: (isChecked: boolean) => void): Checkbox {
  const input = el('input', { type: 'checkbox' });
  input.onchange = () => choose(input.checked);
  return { input, label: el('label', {}, input, ` ${label}`) };
}

export interface Checkbox {
  input: HTMLInputElement;
  label: HTMLElement;
}

export function aside(text: string): HTMLElement {
  return el('span', { class: 'note' }, text);
}

export function note(text: string): HTMLElement {
  return el('p', { class: 'note' }, text);
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(3)}%`;
}

export function isTyping({ target }: Event): boolean {
  return (
    target instanceof HTMLTextAreaElement ||
    target instanceof HTMLSelectElement ||
    (target instanceof HTMLInputElement && target.type !== 'checkbox')
  );
}

/** Follows the pointer until it is let go, even outside the window. */
export function drag(
  start: PointerEvent,
  move: (event: PointerEvent) => void,
  end?: (event: PointerEvent) => void,
): void {
  const target = start.currentTarget as HTMLElement;
  const done = new AbortController();
  const { signal } = done;
  target.setPointerCapture(start.pointerId);
  target.addEventListener('pointermove', move, { signal });
  if (end) target.addEventListener('pointerup', end, { signal });
  target.addEventListener('lostpointercapture', () => done.abort(), { signal });
}
