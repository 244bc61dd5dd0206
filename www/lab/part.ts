import { LitElement } from "lit";

/** A part of `<pinn-lab>`. It draws into the lab's own shadow tree, and so shares its styles. */
export class Part extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}

export function textOf(event: Event): string {
  return (event.target as HTMLInputElement).value;
}

export function isChecked(event: Event): boolean {
  return (event.target as HTMLInputElement).checked;
}
