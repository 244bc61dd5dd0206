// The two things that differ between Node and browsers: reading the wasm file, and starting a worker.

import type { Message, Reply } from "./messages.js";

/** The bundled text of `worker.ts`, filled in by the build. */
declare const WORKER_SOURCE: string;

export interface Thread {
  send(message: Message, transfer?: MessagePort[]): void;
  /** Whether the worker keeps a Node process alive. */
  hold(isBusy: boolean): void;
  stop(): void;
}

export interface Platform {
  cores: number;
  /** Whether reading a file costs no download. */
  isLocal: boolean;
  read(url: URL): Promise<Uint8Array<ArrayBuffer>>;
  start(hear: (reply: Reply) => void): Thread;
}

/** Nothing here is imported, so that bundlers for the web leave it alone. */
function node(): Platform {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const { readFile } = process.getBuiltinModule("node:fs/promises");
  const { availableParallelism } = process.getBuiltinModule("node:os");
  const source = `const port = require("node:worker_threads").parentPort;${WORKER_SOURCE}`;
  return {
    cores: availableParallelism(),
    isLocal: true,
    read: (url) => readFile(url),
    start(hear) {
      // The parent's flags, such as --input-type, would change how the source is read.
      const worker = new Worker(source, { eval: true, execArgv: [] });
      worker.on("message", hear).on("error", (error) => hear({ failure: String(error) }));
      worker.on("exit", () => hear({ failure: "it was ended" }));
      return {
        send: (message, transfer) => worker.postMessage(message, transfer as never),
        hold: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
        stop: () => void worker.terminate(),
      };
    },
  };
}

function browser(): Platform {
  // A worker's script must share the page's origin, and a Blob does even when the library does not.
  const url = URL.createObjectURL(new Blob([`const port = self;${WORKER_SOURCE}`], { type: "text/javascript" }));
  return {
    cores: navigator.hardwareConcurrency,
    isLocal: false,
    // Not streamed, since some course hosts serve .wasm with the wrong type.
    async read(url) {
      try {
        const response = await fetch(url);
        if (!response.ok) throw new Error(`status ${response.status}`);
        return new Uint8Array(await response.arrayBuffer());
      } catch (cause) {
        throw new Error(`Could not download ${url.href}: ${(cause as Error).message}. Try again.`, { cause });
      }
    },
    start(hear) {
      const worker = new Worker(url);
      worker.onmessage = (event: MessageEvent<Reply>) => hear(event.data);
      worker.onerror = (event) => {
        event.preventDefault();
        hear({ failure: event.message || "the page does not allow it to start" });
      };
      return {
        send: (message, transfer = []) => worker.postMessage(message, transfer),
        hold: () => undefined,
        stop: () => worker.terminate(),
      };
    },
  };
}

let detected: Platform | undefined;

export const currentPlatform = (): Platform => (detected ??= typeof Worker === "undefined" ? node() : browser());
