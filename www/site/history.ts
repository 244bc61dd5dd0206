// Keeps the lab's state in the address and in the history, so that a reload or the back button loses nothing.

import type { PinnLab } from "../lab/pinn-lab.js";
import { stateOfExample } from "../lab/source.js";
import { fromFragment, type LabState, toFragment } from "../lab/state.js";

/** Browsers refuse more frequent changes of the history. */
const INTERVAL_MILLISECONDS = 150;
/** Stands for a state that only the history can hold. */
const LARGE = "#large";

export function followHistory(lab: PinnLab, showPage: (lesson: number | undefined) => Promise<void>): void {
  /** The problem of the entry in hand, once it has been solved. Changing it then starts a new entry. */
  let settled: unknown;
  /** States that wait to be written, one for each entry, so that a new entry never swallows the last change to the old. */
  const pending: { state: LabState; isFresh: boolean }[] = [];
  let isWriting = false;

  const write = async (): Promise<void> => {
    isWriting = true;
    for (
      let next;
      (next = pending.shift());
      await new Promise((resolve) => setTimeout(resolve, INTERVAL_MILLISECONDS))
    ) {
      const fragment = (await toFragment(next.state)) ?? LARGE;
      if (!location.hash.startsWith("#lesson"))
        history[next.isFresh ? "pushState" : "replaceState"](next.state, "", fragment);
    }
    isWriting = false;
  };
  lab.addEventListener("start", () => (settled = lab.state?.problem));
  lab.addEventListener("change", () => {
    const [{ state }, last] = [lab, pending.at(-1)];
    if (!state) return;
    const isFresh = settled !== undefined && settled !== state.problem;
    if (isFresh) settled = undefined;
    if (last && !isFresh) last.state = state;
    else pending.push({ state, isFresh });
    if (!isWriting) void write();
  });

  const read = async (): Promise<void> => {
    const [{ hash }, kept] = [location, history.state as LabState | null];
    const lesson = /^#lessons?(?:-(\d))?$/.exec(hash);
    const isPage = lesson !== null || hash === "#solver" || hash === "#gallery";
    void showPage(lesson ? Number(lesson[1] ?? 0) : undefined).then(
      () => hash === "#gallery" && document.querySelector(hash)?.scrollIntoView(),
    );
    const show = (state: LabState): void => {
      if (JSON.stringify(state) !== JSON.stringify(lab.state)) lab.show(state);
      settled = lab.state?.problem;
    };
    if (isPage && lab.state && !kept) return history.replaceState(lab.state, "");
    if (kept || isPage || !hash) return show(kept ?? stateOfExample("aquifer-2d"));
    try {
      if (hash === LARGE)
        throw new Error("That problem was too large for a link. Ask for it as a file, and drop that here.");
      const reading = fromFragment(hash);
      lab.wait(reading);
      show(await reading);
    } catch (error) {
      lab.complain(error);
    }
  };
  addEventListener("popstate", () => void read());
  void read();
}
