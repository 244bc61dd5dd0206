// The service worker. It keeps a copy of the site, and serves that when the network fails. The build fills in the names.

const scope = /** @type {any} */ (self);
const [{ version, files }, prefix] = [scope.SITE, `pinnlab ${scope.registration.scope} `];

scope.addEventListener("install", (/** @type {any} */ event) => {
  const requests = files.map((/** @type {string} */ name) => new Request(name, { cache: "no-cache" }));
  event.waitUntil(
    caches
      .open(prefix + version)
      .then((cache) => cache.addAll(requests))
      .then(() => scope.skipWaiting()),
  );
});

scope.addEventListener("activate", (/** @type {any} */ event) => {
  const isOld = (/** @type {string} */ name) => name.startsWith(prefix) && name !== prefix + version;
  const clear = async () => Promise.all((await caches.keys()).filter(isOld).map((name) => caches.delete(name)));
  event.waitUntil(clear().then(() => scope.clients.claim()));
});

scope.addEventListener("fetch", (/** @type {any} */ event) => {
  const name = event.request.url.split(/[?#]/)[0].slice(scope.registration.scope.length) || "index.html";
  if (!event.request.url.startsWith(scope.registration.scope) || !files.includes(name)) return;
  const fromCache = async () => (await caches.match(name, { cacheName: prefix + version })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(fromCache));
});
