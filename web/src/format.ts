// Figures for people, written as the terminal's report writes them.

function scaled(value: number, step: number, units: string[]): string {
  let unit = 0;
  while (Math.abs(value) >= 999.5 && unit + 1 < units.length) {
    value /= step;
    ++unit;
  }
  const size = Math.abs(value);
  const decimals = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[unit] ?? ''}`;
}

export function duration(nanos: number): string {
  return scaled(nanos, 1000, ['ns', 'us', 'ms', 's']);
}

export function bytes(amount: number): string {
  return scaled(amount, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
}

const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const precise = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 4 });

export function count(value: number): string {
  return (Math.abs(value) < 1000 ? precise : grouped).format(value);
}

export function exactly(nanos: number): string {
  return `${grouped.format(nanos)} ns`;
}

/** Leaves out the middle, since the names of kernels differ at their ends. */
export function shortened(text: string, most: number): string {
  if (text.length <= most) return text;
  const tail = most < 16 ? 0 : Math.floor(most / 2);
  return most < 3 ? '' : `${text.slice(0, most - tail - 1)}…${text.slice(text.length - tail)}`;
}

export function includes(text: string, wanted: string): boolean {
  return text.toLowerCase().includes(wanted.toLowerCase());
}

export function counted(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A moment, with just the digits that tell it from one that is `step` later. */
export function moment(nanos: number, step = 1): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(Math.abs(nanos), step)) / 3), 3);
  const decimals = Math.max(3 * power - Math.floor(Math.log10(step)), 0);
  const digits = (nanos / 1000 ** power).toFixed(decimals);
  const spaced = digits.replace(/(?<=\.(?:\d{3})+)(?=\d)/g, '\u202f');
  return `${spaced} ${['ns', 'us', 'ms', 's'][power] ?? ''}`;
}
