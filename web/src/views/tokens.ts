// A generating request token by token, over the steps of its server.
import { go, link } from '../address';
import type { Burst, Step, Story, Target } from '../answers';
import { Chart, linearAxis, timeAxis } from '../chart';
import { type Child, el, note, svg } from '../dom';
import { count, counted, duration } from '../format';
import { toTimeline } from '../leads';
import { type Mark, Marks } from '../marks';
import { isExported } from '../server';

const stepStyles = {
  prefill: 'its prompt',
  decode: 'its next token',
  shared: "its next token and another's prompt",
  others: 'only others',
};

function styleOf({ work, otherPrompt }: Step): keyof typeof stepStyles {
  return work === 'decode' && otherPrompt ? 'shared' : work;
}

function lengthOf({ start, end }: Burst | Step): number {
  return end - start;
}

export function tokenChart({ start, end, bursts, steps }: Story): Child[] {
  if (bursts.length === 0) return [];
  const waitOf = (burst: Burst): number => lengthOf(burst) / (burst.averaged ? burst.tokens : 1);
  const later = bursts.slice(1);
  // The first token would dwarf the others, so its bar may be cut off.
  const highest = (later.length > 0 ? later : bursts).reduce(
    (most, burst) => Math.max(most, waitOf(burst)),
    1,
  );
  const up = linearAxis({ start: 0, end: 1.1 * highest }, 4, duration);
  const chart = new Chart(
    'Tokens',
    { width: 1000, height: 170 },
    timeAxis({ start: 0, end: end - start }, 10),
    up,
  );
  const bars: Mark[] = [];
  const addBar = (
    target: Target & (Burst | Step),
    y: number,
    height: number,
    style: string,
    title: string,
  ): void => {
    const x = chart.x(target.start - start);
    const width = Math.max(chart.x(target.end - start) - x - 0.5, 0.75);
    const shape = chart.add(
      svg('rect', { x, y, width, height, class: style }, svg('title', {}, title)),
    );
    const choose = (): void => {
      if (!isExported) go(toTimeline(target));
    };
    shape.onclick = choose;
    bars.push({ shape, title, choose });
  };

  let made = 0;
  for (const burst of bursts) {
    const numbers =
      burst.tokens === 1
        ? `Token ${count(made + 1)}`
        : `Tokens ${count(made + 1)} to ${count(made + burst.tokens)}`;
    const y = Math.max(chart.y(waitOf(burst)), chart.top);
    const title = `${numbers}, after ${duration(lengthOf(burst))}`;
    addBar(burst, y, chart.bottom - y, made === 0 ? 'mark token faint' : 'mark token', title);
    made += burst.tokens;
  }
  for (const step of steps) {
    const title = `${duration(lengthOf(step))} for ${stepStyles[styleOf(step)]}, ${counted(step.size, 'request')}`;
    const shown = { ...step, start: Math.max(step.start, start), end: Math.min(step.end, end) };
    addBar({ ...shown, role: 'batches' }, 1, chart.top - 4, `step ${styleOf(step)}`, title);
  }

  const caption = note('');
  new Marks(caption, bars).followKeys(chart.element);

  const keys = Object.entries(stepStyles)
    .filter(([style]) => steps.some((step) => styleOf(step) === style))
    .map(([style, meaning]) => el('span', { class: `key ${style}` }, `a step for ${meaning}`));
  const stall = later.find((burst) => !burst.averaged && waitOf(burst) === highest);
  return [
    el('h2', {}, 'The wait for each token'),
    el('figure', {}, el('figcaption', {}, ...keys), chart.element, caption),
    bursts.some(({ averaged }) => averaged)
      ? note('This trace has only totals, so the waits are means.')
      : '',
    stall && !isExported
      ? el('p', {}, link(toTimeline(stall), 'Show the longest wait on the timeline'))
      : '',
  ];
}
