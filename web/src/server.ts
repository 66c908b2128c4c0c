// Asks the server, or, in an exported file, the answers that came with the page.
import type { Answers, Span } from './answers';

/** Those that are undefined are left out. */
export type Parameters = Record<string, string | number | undefined>;

const embedded = document.getElementById('answers')?.textContent ?? '';
const exported = embedded === '' ? null : (JSON.parse(embedded) as Record<string, unknown>);

/** An exported file has the report and its charts, but no events. */
export const isExported = exported !== null;

async function fetched(path: string, body: string): Promise<unknown> {
  const response = await fetch(path, { method: 'POST', body }).catch(() => {
    throw new Error('skein view does not answer; start it again, and open the address it prints');
  });
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return response.json();
}

function pathOf(name: string, parameters: Parameters, encode: (value: string) => string): string {
  const pairs = Object.entries(parameters)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${encode(String(value))}`);
  return pairs.length === 0 ? name : `${name}?${pairs.sort().join('&')}`;
}

/** An exported file has the stories of only its slowest requests. */
export function hasStory(key: string): boolean {
  return !exported || pathOf('request', { key }, String) in exported;
}

/** The body is a query, or the ids of the lanes in question. */
export async function ask<Name extends keyof Answers>(
  name: Name,
  parameters: Parameters = {},
  body: string | number[] = '',
): Promise<Answers[Name]> {
  const answer = exported
    ? exported[pathOf(name, parameters, String)]
    : await fetched(
        pathOf(name, parameters, encodeURIComponent),
        typeof body === 'string' ? body : body.join(' '),
      );
  if (answer === undefined) throw new Error('this file leaves that out; use skein view');
  if (answer !== null && typeof answer === 'object' && 'error' in answer)
    throw new Error(String(answer.error));
  return answer as Answers[Name];
}

/** The whole nanoseconds that cover a span. */
export function covering({ start, end }: Span): { from: number; to: number } {
  return { from: Math.floor(start), to: Math.ceil(end) };
}
