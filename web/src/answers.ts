// What the server says; src/view/answers writes it. Times are nanoseconds since the trace began.

export interface Span {
  start: number;
  end: number;
}

export type Role =
  | 'gaps'
  | 'frames'
  | 'samples'
  | 'waits'
  | 'marks'
  | 'zones'
  | 'async'
  | 'ranges'
  | 'operations'
  | 'requests'
  | 'phases'
  | 'batches'
  | 'counter';

/** One line of events that do not overlap. Ids stay the same while a live trace grows. */
export interface Lane {
  id: number;
  role: Role;
  count: number;
  low?: number;
  high?: number;
}

export interface Track {
  id: number;
  kind: 'gaps' | 'frames' | 'requests' | 'batches' | 'thread' | 'async' | 'queue' | 'counter';
  name: string;
  note: string;
  lanes: Lane[];
}

export interface Group {
  id: number;
  name: string;
  note: string;
  tracks: Track[];
}

export interface Weight {
  name: string;
  title: string;
  unit: 'ns' | 'samples' | 'bytes';
}

export interface Trace {
  command: string;
  duration: number;
  recording: boolean;
  /** What is missing or wrong. */
  findings: { kind: string; detail: string }[];
  weights: Weight[];
  overview: { bin: number; events: number[]; gpu: number[] };
  groups: Group[];
}

/** Boxes come flat, since a picture has many thousands; boxes.ts unpacks them. */
export interface Picture {
  lanes: { id: number; boxes: number[] }[];
  names: string[];
}

export interface Place {
  lane: number;
  ordinal: number;
}

export interface Spot extends Place, Span {
  name: string;
}

export interface Arrow extends Spot {
  kind: 'launched by' | 'launches' | 'leads to' | 'comes from';
}

export interface Pair {
  key: string;
  value: string;
}

export interface TraceEvent extends Spot {
  role: Role;
  category: string;
  function: string;
  file: string;
  line: number;
  unfinished: boolean;
  request: string;
  stack: string;
  self?: number;
  /** Of a counter. */
  value?: number;
  facts: Pair[];
  args: Pair[];
  statistics?: Record<'count' | 'total' | 'mean' | 'min' | 'p50' | 'p99' | 'max', number>;
  arrows: Arrow[];
  abridged: boolean;
}

/** Where a line of a report leads, and how much it weighs beside its neighbours. */
export interface Lead extends Partial<Span> {
  name?: string;
  amount?: number;
  requests?: string[];
}

export interface Table {
  columns: { heading: string; kind: 'name' | 'word' | 'figure' | 'bar' }[];
  rows: (Lead & { cells: string[] })[];
}

export type Part =
  | { kind: 'heading' | 'paragraph' | 'note'; text: string }
  | { kind: 'line'; text: string; end: string }
  | ({ kind: 'item'; text: string } & Lead)
  | ({ kind: 'table' } & Table);

export interface RequestPoint {
  start: number;
  latency: number;
  request: string;
}

/** The bins are equal steps of the logarithm, from `low` to `high`. */
export interface Latencies {
  count: number;
  unfinished: number;
  low: number;
  high: number;
  p50: number;
  p99: number;
  bins: number[];
  points: RequestPoint[];
  /** A dozen of each bin. */
  slowest: { points: RequestPoint[] }[];
}

export interface Pool {
  lane: number;
  name: string;
  boxes: number[];
}

export interface FlameBox {
  name: string;
  depth: number;
  start: number;
  weight: number;
}

export interface Answers {
  status: { generation: number };
  trace: Trace;
  report: Part[];
  picture: Picture;
  event: TraceEvent | null;
  search: TraceEvent | null;
  longest: TraceEvent | null;
  spanning: TraceEvent | null;
  totals: Part[];
  latencies: Latencies;
  request: Part[];
  memory: { count: number; pools: Pool[] };
  live: Part[];
  flame: { boxes: FlameBox[] };
  schema: { tables: { name: string; columns: string }[] };
  sql: Table & { more: boolean };
}
