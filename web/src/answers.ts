// What the server says; src/offline/view/answers writes it. Times are nanoseconds since the trace began.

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
  | 'counter'
  | 'path';

/** One line of events that do not overlap. Ids stay the same while a live trace grows. */
export interface Lane extends Partial<Span> {
  id: number;
  role: Role;
  count: number;
  /** Of samples: the frames of the deepest stack. */
  depth?: number;
  /** Of a counter. */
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
  timeless: boolean;
  /** What is missing or wrong. */
  findings: { kind: string; detail: string }[];
  weights: Weight[];
  overview: { bin: number; events: number[]; gpu: number[] };
  groups: Group[];
}

/** Boxes come flat, since a picture has many thousands; boxes.ts unpacks them. */
export interface Picture {
  lanes: { id: number; boxes: number[] }[];
  /** Each is numbers of texts: a name, and then any stack from its outermost frame. */
  labels: number[][];
  texts: string[];
  /** The search did not get through all arguments. */
  partial: boolean;
}

/** Of one series of frames, steps or requests. The bars come flat, too. */
export interface Bars {
  count: number;
  typical: number;
  bars: number[];
}

export interface Place {
  lane: number;
  ordinal: number;
}

export type Instance = Place & Span;

export interface Spot extends Instance {
  name: string;
  category: string;
}

export interface Arrow extends Spot {
  kind: 'launched by' | 'launches' | 'leads to' | 'comes from' | 'ended by' | 'probably ended by';
}

export interface Pair {
  key: string;
  value: string;
}

export interface CodeLine {
  function: string;
  file: string;
  line: number;
}

export interface TraceEvent extends Spot, CodeLine {
  role: Role;
  /** The lane with its children or phases, or 0. */
  below: number;
  unfinished: boolean;
  request: string;
  stack: (CodeLine & { module: string })[];
  /** From the outermost. */
  parents: Spot[];
  self?: number;
  /** Of a counter. */
  value?: number;
  facts: Pair[];
  args: Pair[];
  statistics?: Record<'count' | 'total' | 'mean' | 'min' | 'p50' | 'p99' | 'max', number>;
  arrows: Arrow[];
  abridged: boolean;
}

export interface Instances {
  count: number;
  /** Of the event that was asked about, from 1. */
  rank: number;
  typical: Instance;
  /** By length, each with an example. */
  buckets: (Instance & { count: number })[];
  longest: Instance[];
  shortest: Instance[];
  earliest: Instance[];
}

export interface Source {
  file: string;
  line: number;
  /** The number of the first of the lines. */
  first: number;
  lines: string[];
  changed: boolean;
}

/** An event to go to: the one at a place, or with an id, or else as render/lead.hpp says. */
export interface Target extends Partial<Instance> {
  id?: string;
  name?: string;
  role?: Role;
  pid?: number | string;
  tid?: string;
  /** Unlike `name`, it only tells apart the events that have just that start and end. */
  called?: string;
}

/** Where a line of a report leads, and how much it weighs beside its neighbours. */
export interface Lead extends Target {
  amount?: number;
  requests?: string[];
}

export interface Table {
  columns: { heading: string; kind: 'name' | 'word' | 'figure' | 'bar' }[];
  rows: (Lead & { cells: string[]; exact?: string[] })[];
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

/** Tokens that came together at the end, after a wait from the start. */
export interface Burst extends Span {
  tokens: number;
  averaged: boolean;
}

export interface Step extends Span {
  work: 'prefill' | 'decode' | 'others';
  size: number;
  otherPrompt: boolean;
}

export interface Story extends Span {
  key: string;
  track: number;
  bursts: Burst[];
  steps: Step[];
  parts: Part[];
}

/** A level for each name in each of some equal columns of time. */
export interface Strata {
  names: string[];
  levels: number[];
  /** When each column is at its fullest; -1 for its start. */
  moments: number[];
}

export interface Pool {
  name: string;
  process: string;
  pid: number;
  peak: number;
  peakTime: number;
  function: Strata;
  zone: Strata;
}

/** The first of a graph is its root, and each comes after its caller. */
export interface FlameBox {
  name: string;
  depth: number;
  start: number;
  weight: number;
  /** Its weight in the run that this one is compared with. */
  base?: number;
}

export interface Answers {
  status: { generation: number; base: string };
  trace: Trace;
  report: Part[];
  picture: Picture;
  event: TraceEvent | null;
  search: TraceEvent | null;
  longest: TraceEvent | null;
  slowest: TraceEvent | null;
  spanning: TraceEvent | null;
  bars: Bars;
  instances: Instances | null;
  contrast: Part[];
  source: Source | null;
  totals: Part[];
  latencies: Latencies;
  request: Story;
  memory: { count: number; pools: Pool[] };
  live: Part[];
  flame: { boxes: FlameBox[] };
  schema: { tables: { name: string; columns: string }[] };
  sql: Table & { more: boolean };
  csv: { text: string };
  locate: Target | null;
  cancel: null;
}
