// Lays out the sampled stacks of a thread as rows of frames, with the callers on top.
import type { EventBox, Name } from '../boxes';

/** The outer frames that nearly all of the time shares, which would only take up room. */
function commonFrames(boxes: EventBox[]): Name[] {
  const timeOf = (some: EventBox[]): number =>
    some.reduce((sum, box) => sum + box.end - box.start, 0);
  const common: Name[] = [];
  let sharing = boxes.filter(({ stack }) => stack.length > 1);
  const least = 0.9 * timeOf(sharing);
  for (;;) {
    const times = new Map<Name | undefined, number>();
    for (const { stack, start, end } of sharing)
      times.set(stack[common.length], (times.get(stack[common.length]) ?? 0) + end - start);
    const [name] = [...times].find(([, time]) => time > least) ?? [];
    if (!name) return common;
    sharing = sharing.filter(({ stack }) => stack[common.length] === name);
    common.push(name);
  }
}

/** The frames to draw for each box. One that is still too deep keeps its innermost frame. */
export function framesIn(boxes: EventBox[], rows: number): (box: EventBox) => Name[] {
  const deepest = boxes.reduce((most, { stack }) => Math.max(most, stack.length), 0);
  const hidden = commonFrames(boxes)
    .slice(0, -1)
    .slice(0, Math.max(deepest - rows, 0));
  return ({ name, stack }) => {
    const isUsual = stack.length > hidden.length && hidden.every((frame, i) => frame === stack[i]);
    const frames = stack.length === 0 ? [name] : stack.slice(isUsual ? hidden.length : 0);
    return frames.length > rows ? [...frames.slice(0, rows - 1), name] : frames;
  };
}

/** For each row, boxes in which neighbours with the same function and callers are joined. */
export function stackRows(boxes: EventBox[], rows: number, widestGap: number): EventBox[][] {
  const framesOf = framesIn(boxes, rows);
  const joined = Array.from({ length: rows }, (): EventBox[] => []);
  let previous: Name[] = [];
  for (const box of boxes) {
    const frames = framesOf(box);
    // The moments of samples jitter by up to their period.
    const slack = Math.max(widestGap, (box.end - box.start) / box.count / 2);
    let continues = true;
    frames.forEach((name, row) => {
      const last = joined[row]?.at(-1);
      continues &&=
        previous[row] === name && last?.matches === box.matches && box.start - last.end <= slack;
      if (last && continues) last.end = Math.max(last.end, box.end);
      else joined[row]?.push({ ...box, name, count: 1, density: 1 });
    });
    previous = frames;
  }
  return joined;
}
