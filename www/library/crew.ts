// Inside workers: the link between one that solves and those that the pool lends it. A helper says null when it is ready,
// and is told null when it may go.

import { Helper } from "../../target/bindings/pinnlab.js";

/** Lets waiting messages in, which a timer would delay. */
export async function breathe(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
  port1.close();
}

/** Answers a leader's messages until it is dismissed. */
export function assist(leader: MessagePort, onFailure: (error: unknown) => void): void {
  const helper = new Helper();
  leader.onmessage = ({ data }: MessageEvent<Uint8Array | null>) => {
    if (!data) return (helper.free(), leader.close());
    try {
      const answer = helper.answer(data);
      leader.postMessage(answer, answer ? [answer.buffer] : []);
    } catch (error) {
      onFailure(error);
    }
  };
  leader.postMessage(null);
}

class Link {
  isReady = false;
  readonly #port: MessagePort;
  #hear = (answer?: Float64Array): void => void (this.isReady = answer === null);

  constructor(port: MessagePort) {
    (this.#port = port).onmessage = ({ data }: MessageEvent<Float64Array>) => this.#hear(data);
  }

  async send(message: Uint8Array): Promise<Float64Array | undefined> {
    if (!this.isReady) return undefined;
    this.#port.postMessage(message, [message.buffer]);
    return new Promise((resolve) => (this.#hear = resolve));
  }

  close(): void {
    this.#hear();
    this.isReady = false;
    this.#port.onmessage = null;
    this.#port.postMessage(null);
  }
}

/** The leader's end, which `src/bindings/crew.rs` calls. */
export class Crew {
  /** Asks the pool for helpers. It is called once, when there first is work to share. */
  request: (() => void) | undefined;
  #links: Link[] = [];
  #mustered: Link[] = [];

  replace(ports: MessagePort[]): void {
    this.#links.forEach((link) => link.close());
    this.#links = ports.map((port) => new Link(port));
  }

  async muster(): Promise<number> {
    this.request?.();
    this.request = undefined;
    await breathe();
    return (this.#mustered = this.#links.filter((link) => link.isReady)).length;
  }

  send(helper: number, message: Uint8Array): Promise<Float64Array | undefined> {
    return this.#mustered[helper].send(message);
  }
}
