import { attempt } from '../waiting';

/** Asks one question at a time: a slow server then skips pictures instead of falling behind. */
export class Latest {
  isWaiting = false;
  private lastQuestion = '';

  constructor(private readonly onArrival: () => void) {}

  /** The same question may now have another answer. */
  expire(): void {
    this.lastQuestion = '';
  }

  /** Calls `fetch`, unless it was last called for the same, or has yet to finish. */
  request(about: unknown, fetch: () => Promise<void>): void {
    const question = JSON.stringify(about);
    if (this.isWaiting || question === this.lastQuestion) return;
    this.lastQuestion = question;
    this.isWaiting = true;
    attempt(
      fetch().finally(() => {
        this.isWaiting = false;
        this.onArrival();
      }),
    );
  }
}
