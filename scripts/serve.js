/**
 * Serves a folder to this machine alone, on a free port unless one is given.
 * @param {number} [port]
 * @param {string} [servedir]
 * @returns {Promise<{ url: string, stop: () => Promise<void> }>}
 */
export async function serve(port, servedir = "dist") {
  const site = await (await import("esbuild")).context({ logLevel: "silent" });
  const server = await site.serve({ servedir, host: "127.0.0.1", ...(port === undefined ? {} : { port }) });
  return { url: `http://127.0.0.1:${server.port}/`, stop: () => site.dispose() };
}
