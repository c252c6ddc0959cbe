import { referencesIn } from "../../staging/templates";
import { Block } from "../project/stack";

/** The blocks of a stack that dev does not run, and the values that are unavailable as a result. */
export class LeftOut {
  private readonly addresses: Set<string>;

  constructor(readonly skipped: string[]) {
    this.addresses = new Set(skipped);
  }

  skip(block: string): void {
    this.skipped.push(block);
    this.addValue(block);
  }

  addValue(address: string): void {
    this.addresses.add(address);
  }

  /** The address of the first left-out block or value that `value` refers to. */
  usedBy(value: unknown): string | undefined {
    return referencesIn(value).find((address) => this.addresses.has(address));
  }

  /** Returns the locals that refer to nothing left out, and records the other locals as left out. */
  pruneLocals(locals: Block): Block {
    const entries = Object.entries(locals);
    const lost = entries.find(([, value]) => this.usedBy(value));
    if (!lost) return locals;
    this.addValue(`local.${lost[0]}`);
    return this.pruneLocals(Object.fromEntries(entries.filter((entry) => entry !== lost)));
  }

  refuseUseBy(user: string, block: Block): void {
    const used = this.usedBy(block);
    if (used === undefined) return;
    throw new Error(
      `[${user}] It needs ${used}, which has no value here: dev runs no module, remote state or cloud provider.\n` +
        "Have the app use a stand-in when the environment variable TAKOFORM_DEV is set.",
    );
  }
}
