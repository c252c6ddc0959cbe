import { join } from "node:path";
import { Address } from "../client/types";
import { isRecord } from "../forms/json";
import { Block, blocksOf, CONFIG_FILE, StackDocument } from "../staging/blocks";
import { readJson } from "./json-files";
import { derivedName, derivesName, plannedName } from "./naming";
import { resourceSchema } from "./schema";
import { pick, State, text, UNKNOWN } from "./values";

/** A resource as cdk.tf.json declares it. What takes Terraform to work out is unknown. */
export interface Declaration extends Block {
  /** Its address in Terraform. */
  readonly address: string;
  readonly provider: unknown;
  readonly config: State;
  readonly space?: string;
  /** The name that it would take if it were created now. */
  readonly name?: string;
  /** What was given to `importFrom`. */
  readonly importId?: string;
}

interface Document extends StackDocument {
  readonly import?: readonly { readonly id: unknown; readonly to: string }[];
}

const EXPRESSION = /\$\$\{|%%\{|\$\{(\w+\.[\w-]+)\.(name|space)\}|[$%]\{/g;

/**
 * The whole stack, which Terraform itself only shows one resource at a time. It tells what to ask a Host early, which
 * settings an import will be compared with, and what the user has asked to import. Plain HCL has none.
 */
export class Declarations {
  private readonly blocks: Map<string, Block>;
  private readonly imports: Map<string, unknown>;
  private readonly evaluated = new Map<string, Declaration | undefined>();
  private readonly byPath = new Map<unknown, Declaration>();
  readonly all: readonly Declaration[];

  constructor(
    directory: string,
    private readonly defaultSpace?: string,
  ) {
    const document = readJson<Document>(join(directory, CONFIG_FILE));
    this.blocks = blocksOf(document);
    this.imports = new Map(document?.import?.map(({ to, id }) => [to, id]));
    this.all = [...this.blocks.keys()].flatMap((address) => this.declaration(address) ?? []);
  }

  of(state: State): Declaration | undefined {
    return this.byPath.get(state.construct_path);
  }

  includes({ identity, space, name }: Address): boolean {
    return this.all.some((each) => each.form === identity.form && each.space === space && each.name === name);
  }

  private declaration(address: string): Declaration | undefined {
    const found = this.blocks.get(address);
    if (!found || this.evaluated.has(address)) return this.evaluated.get(address);
    this.evaluated.set(address, undefined); // So that a cycle, which Terraform reports, ends here.
    const { form, written } = found;
    const config = this.evaluate(pick(written, Object.keys(resourceSchema(form)))) as State;
    const name = derivesName(config)
      ? derivedName(form, config)
      : config.construct_path
        ? text(plannedName(config))
        : undefined;
    const space = text(config.space ?? this.defaultSpace);
    const importId = text(this.evaluate(this.imports.get(address)));
    const declaration = { ...found, address, provider: written.provider, config, space, name, importId };
    this.evaluated.set(address, declaration);
    if (config.construct_path) this.byPath.set(config.construct_path, declaration);
    return declaration;
  }

  private evaluate(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((each) => this.evaluate(each));
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, this.evaluate(each)]));
    if (typeof value !== "string") return value;
    let known = true;
    const result = value.replace(EXPRESSION, (match, address?: string, attribute?: "name" | "space") => {
      if (match.length === 3) return match.slice(1);
      const target = address === undefined ? undefined : this.declaration(address);
      known &&= target?.[attribute!] !== undefined;
      return target?.[attribute!] ?? "";
    });
    return known ? result : UNKNOWN;
  }
}
