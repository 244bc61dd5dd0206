// The site around one <pinn-lab>: the gallery, the lessons, the theme, and the history.

import { html, render } from "lit";
import "../lab/pinn-lab.js";
import type { PinnLab } from "../lab/pinn-lab.js";
import { IS_SINGLE_FILE } from "../library/assets.js";
import { galleryView } from "./gallery.js";
import { followHistory } from "./history.js";

const find = <Own extends HTMLElement>(selector: string): Own => document.querySelector(selector) as Own;
const [lab, root] = [find<PinnLab>("#solver pinn-lab"), document.documentElement];

/** `lesson` is 0 for the list of lessons, and undefined for the solver. */
async function showPage(lesson: number | undefined): Promise<void> {
  [find("#solver").hidden, find("#lessons").hidden] = [lesson !== undefined, lesson === undefined];
  document
    .querySelectorAll("nav a")
    .forEach((link, index) => (link.ariaCurrent = index === (lesson === undefined ? 0 : 2) ? "page" : null));
  const view = lesson === undefined ? html`` : (await import("./lessons/index.js")).lessonView(lesson);
  render(view, find("#lessons"));
  if (lesson !== undefined) scrollTo(0, 0);
}

function followTheme(): void {
  // A sandboxed frame has no storage, and then the choice lasts for the visit.
  const stored = (act: (storage: Storage) => unknown): unknown => {
    try {
      return act(localStorage);
    } catch {
      return undefined;
    }
  };
  const select = find<HTMLSelectElement>("#theme");
  root.style.colorScheme = select.value =
    (stored((storage) => storage.getItem("pinnlab-theme")) as string | null) ?? "light dark";
  select.onchange = () => {
    root.style.colorScheme = select.value;
    stored((storage) => storage.setItem("pinnlab-theme", select.value));
  };
}

/** Waits for the first answer, so that filling the cache does not delay it. */
function keepOffline(): void {
  const register = (): void =>
    void Promise.resolve()
      .then(() => navigator.serviceWorker.register("offline.js"))
      .catch(() => undefined);
  const timer = setTimeout(register, 8000);
  lab.addEventListener("solved", () => (clearTimeout(timer), setTimeout(register, 1000)), { once: true });
}

if (self !== top) {
  const small = matchMedia("(height < 600px)");
  root.classList.add("framed");
  (small.onchange = (): boolean => (lab.compact = small.matches))();
}
const choose = (name: string): void => (lab.choose(name), scrollTo({ top: 0 }));
render(galleryView(choose), find("#gallery"));
followTheme();
followHistory(lab, showPage);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer?.files ?? [];
  if (!file || event.defaultPrevented) return;
  event.preventDefault();
  location.hash = "#solver";
  void lab.open(file);
});
if (!IS_SINGLE_FILE && self === top) keepOffline();
