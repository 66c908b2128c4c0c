import type { Trace } from './answers';

/** One tab of the page. */
export interface View {
  readonly element: HTMLElement;
  /** Shows what the address says. */
  show(): void;
  /** A view without this is made anew when the user comes back to it after the trace has grown. */
  update?(trace: Trace): void;
}
