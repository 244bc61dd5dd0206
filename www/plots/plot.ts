import { LitElement } from "lit";

/** Resolves in a task of its own, once the page has had its turn. */
export const nextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

/** Each plot draws in its own task, since a new result changes several at once and together they would stall the page. */
export class Plot extends LitElement {
  protected override async scheduleUpdate(): Promise<void> {
    await nextTask();
    await super.scheduleUpdate();
  }
}
