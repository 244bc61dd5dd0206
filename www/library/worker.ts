// Runs one call at a time on the wasm module. The build bundles this file into a string inside the library.

import * as core from "../../target/bindings/pinnlab.js";
import { Bridge } from "./bridge.js";
import { assist, breathe, Crew } from "./crew.js";
import type { Message, Reply, Request } from "./messages.js";

/** Defined by the line that `platform.ts` puts first. */
declare const port: MessagePort;

function reply(message: Reply, transfer: Transferable[] = []): void {
  port.postMessage(message, transfer);
}

/** The arrays in a result are fresh copies, so they are moved and not copied again. */
function buffersOf(result: unknown): Transferable[] {
  const parts = ArrayBuffer.isView(result) ? [result] : Object.values(Object(result) as object);
  return parts.filter((part) => ArrayBuffer.isView(part)).map((part) => part.buffer as ArrayBuffer);
}

const [bridge, crew] = [new Bridge(), new Crew()];
bridge.onDownload = (download) => reply({ download });

// The pool ends this worker, and repeats the call on the whole module.
Object.assign(globalThis, { pinnlabNeedsMore: () => reply({ needsMore: true }) });

let allowed = Infinity;
let wake = (): void => undefined;

/** Waits for as long as no round is allowed. */
async function gate(): Promise<boolean> {
  await breathe();
  const isHeld = allowed < Infinity;
  while (allowed < 1) await new Promise<void>((resolve) => (wake = resolve));
  allowed--;
  return isHeld;
}

async function serve({ gpuFiles, name, inputs, wantsProgress, rounds }: Request): Promise<void> {
  allowed = rounds ?? Infinity;
  try {
    bridge.files = gpuFiles;
    crew.request = () => reply({ wantsHelp: true });
    const listener = (progress: unknown): void => reply({ progress });
    const call = (core as unknown as Record<typeof name, (...inputs: unknown[]) => unknown>)[name];
    const result = await call(
      ...inputs,
      wantsProgress ? listener : undefined,
      bridge,
      rounds === undefined ? undefined : gate,
      crew,
    );
    reply({ result, isSpent: bridge.hasFailed }, buffersOf(result));
  } catch (error) {
    const isRefusal = typeof error === "object" && error !== null && "path" in error;
    reply(isRefusal ? ({ refusal: error, isSpent: bridge.hasFailed } as Reply) : { failure: String(error) });
  }
}

port.addEventListener("message", ({ data }: MessageEvent<Message>) => {
  if ("module" in data) core.initSync(data);
  else if ("helpers" in data) crew.replace(data.helpers);
  else if ("leader" in data) assist(data.leader, (error) => reply({ failure: String(error) }));
  else if ("allow" in data) {
    allowed = data.allow;
    wake();
  } else void serve(data);
});
port.addEventListener("error", (event) => bridge.claim((event as ErrorEvent).error) && event.preventDefault());
