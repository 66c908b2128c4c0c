import type { Trace } from './answers';

/** One tab of the page. */
export interface View {
  readonly element: HTMLElement;
  /** Shows what the address says. */
  show(): void;
  /** A view without this is made anew after the trace has grown, when the user asks or comes back. */
  update?(trace: Trace): void;
}
