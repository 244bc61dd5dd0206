// What this browser offers of WebGPU.

export interface Adapter {
  name: string;
  /** False for an adapter that is emulated in software, which is far slower than the CPU engine. */
  isHardware: boolean;
}

/** The adapter that training would use. Rejects with what the browser lacks. */
export async function findAdapter(): Promise<Adapter> {
  if (globalThis.isSecureContext === false) throw new Error("browsers offer it only to pages on https or localhost");
  const gpu = (globalThis.navigator as Navigator | undefined)?.gpu;
  if (!gpu) throw new Error("this browser or runtime has no navigator.gpu");
  const info = (await gpu.requestAdapter({ powerPreference: "high-performance" }))?.info;
  if (!info) throw new Error("the browser has no adapter to give, so its GPU is missing, blocked or switched off");
  const name = info.description || `${info.vendor} ${info.architecture}`.trim() || "unnamed adapter";
  return { name, isHardware: !info.isFallbackAdapter };
}
