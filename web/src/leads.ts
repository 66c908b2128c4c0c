// Changes of the address that lead from one view to something in another.
import { type Changes, list } from './address';
import type { Span, Target } from './answers';
import { covering, isExported } from './server';

export function toTimeline(target: Target): Changes {
  const { start, end, name, called, role, pid, lane, ordinal, id } = target;
  const seek = JSON.stringify({ start, end, name, called, role, pid, lane, ordinal, id });
  return { view: 'timeline', seek, tab: undefined };
}

export function leadsSomewhere({ start, name, lane }: Target): boolean {
  return !isExported && (start ?? name ?? lane) !== undefined;
}

export function toRequest(request: string): Changes {
  return { view: 'requests', request };
}

/** Of all tracks, if there are none. */
export function toFlames(span: Span, tracks: number[]): Changes {
  const within = list(Object.values(covering(span)));
  const anew = { weight: undefined, shape: undefined, focus: undefined };
  return { view: 'flame', within, tracks: list(tracks), ...anew };
}
