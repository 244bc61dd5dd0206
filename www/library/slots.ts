// The workers: taking one, giving it back, and lending some to a solve.

import type { Reply } from "./messages.js";
import type { Platform, Thread } from "./platform.js";

/** Wasm memory never shrinks, so a worker that has had no work for this long is ended. */
const IDLE_MILLISECONDS = 30_000;
/** A solve's points are in at most this many shards. */
const LARGEST_TEAM = 4;

export interface Slot {
  thread: Thread;
  module: WebAssembly.Module;
  hear: (reply: Reply) => void;
  timer?: ReturnType<typeof setTimeout>;
}

const idle = new Set<Slot>();

function start(platform: Platform, module: WebAssembly.Module): Slot {
  const slot: Slot = { thread: platform.start((reply) => slot.hear(reply)), module, hear: () => undefined };
  slot.thread.send({ module });
  return slot;
}

export function acquire(platform: Platform, module: WebAssembly.Module): Slot {
  [...idle].filter((own) => own.module !== module).forEach(retire);
  const slot = [...idle].pop() ?? start(platform, module);
  idle.delete(slot);
  clearTimeout(slot.timer);
  slot.thread.hold(true);
  return slot;
}

export function retire(slot: Slot): void {
  slot.hear = () => undefined;
  idle.delete(slot);
  slot.thread.stop();
}

export function rest(slot: Slot): void {
  slot.hear = () => retire(slot);
  slot.thread.hold(false);
  slot.timer = setTimeout(() => retire(slot), IDLE_MILLISECONDS);
  (slot.timer as { unref?: () => void }).unref?.();
  idle.add(slot);
}

/** A worker that solves, and its helpers. They change only its speed, so they may come and go at any time. */
export class Team {
  #helpers: Slot[] = [];
  readonly #platform: Platform;
  readonly #leader: Slot;

  constructor(platform: Platform, leader: Slot) {
    [this.#platform, this.#leader] = [platform, leader];
  }

  /** Takes as many helpers as can be of use on this many cores. */
  fit(cores: number): void {
    const count = Math.min(LARGEST_TEAM, 2 ** Math.floor(Math.log2(Math.max(1, cores)))) - 1;
    if (count === this.#helpers.length) return;
    this.dismiss(rest);
    this.#helpers = Array.from({ length: count }, () => acquire(this.#platform, this.#leader.module));
    const helpers = this.#helpers.map((helper) => {
      const { port1, port2 } = new MessageChannel();
      // A helper speaks to the pool only to say that it has failed.
      helper.hear = () => this.dismiss(retire);
      helper.thread.send({ leader: port2 }, [port2]);
      return port1;
    });
    this.#leader.thread.send({ helpers }, helpers);
  }

  dismiss(next: (slot: Slot) => void): void {
    this.#leader.thread.send({ helpers: [] });
    this.#helpers.splice(0).forEach(next);
  }
}
