import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript" };

/**
 * An awkward static host: the site lies under a path, and `.wasm` has the wrong type. Like GitHub Pages, it lets other
 * origins read it. `pages` are served from its top.
 */
export async function host(context, pages = {}) {
  const served = [];
  const server = createServer((request, response) => {
    const path = request.url.split("?")[0];
    const file = path.replace(/^\/course\/lab\//, "dist/").replace(/\/$/, "/index.html");
    const body = pages[path] ?? (file.startsWith("dist/") && existsSync(file) ? readFileSync(file) : undefined);
    served.push({ url: request.url, body });
    server.emit(path, request);
    const headers = { "content-type": TYPES[extname(file)] ?? "text/plain", "access-control-allow-origin": "*" };
    response.writeHead(body === undefined ? 404 : 200, headers).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => (server.close(), server.closeAllConnections());
  context.after(stop);
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, site: `${origin}/course/lab/`, pages, served, server, stop };
}
