/**
 * Serves dist/ to this machine alone, on a free port unless one is given.
 * @param {number} [port]
 * @returns {Promise<{ url: string, stop: () => Promise<void> }>}
 */
export async function serve(port) {
  const site = await (await import("esbuild")).context({ logLevel: "silent" });
  const server = await site.serve({ servedir: "dist", host: "127.0.0.1", ...(port === undefined ? {} : { port }) });
  return { url: `http://127.0.0.1:${server.port}/`, stop: () => site.dispose() };
}
