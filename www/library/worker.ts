// Runs one call at a time on the wasm module. The build bundles this file into a string inside the library.

import * as core from "../../target/bindings/pinnlab.js";
import { Bridge } from "./bridge.js";
import type { Reply, Request } from "./messages.js";

/** Defined by the line that `platform.ts` puts first. */
declare const port: MessagePort;

function reply(message: Reply, transfer: Transferable[] = []): void {
  port.postMessage(message, transfer);
}

const bridge = new Bridge();
bridge.onDownload = (download) => reply({ download });

async function serve({ module, base, name, inputs, wantsProgress }: Request): Promise<void> {
  try {
    core.initSync({ module });
    bridge.base = base;
    const listener = (progress: unknown): void => reply({ progress });
    const call = (core as unknown as Record<typeof name, (...inputs: unknown[]) => unknown>)[name];
    const result = await call(...inputs, wantsProgress ? listener : undefined, bridge);
    reply({ result, isSpent: bridge.hasFailed }, result instanceof Float64Array ? [result.buffer] : []);
  } catch (error) {
    const isRefusal = typeof error === "object" && error !== null && "path" in error;
    reply(isRefusal ? ({ refusal: error, isSpent: bridge.hasFailed } as Reply) : { failure: String(error) });
  }
}

port.addEventListener("message", (event: MessageEvent<Request>) => void serve(event.data));
port.addEventListener("error", (event) => bridge.claim((event as ErrorEvent).error) && event.preventDefault());
