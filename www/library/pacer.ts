/** Pauses a solve between two rounds of training, or lets it take one round. The result is the same either way. */
export class Pacer extends EventTarget {
  isPaused = false;

  pause(): void {
    this.#allow(0);
  }

  /** Takes one more round, and pauses. */
  step(): void {
    this.#allow(1);
  }

  resume(): void {
    this.#allow(Infinity);
  }

  #allow(rounds: number): void {
    this.isPaused = rounds < Infinity;
    this.dispatchEvent(Object.assign(new Event("allow"), { rounds }));
  }
}
