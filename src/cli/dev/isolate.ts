import { Block, BlocksByType, Config, Stack, takoformProviders } from "../project/stack";
import { LeftOut } from "./left-out";

/** HashiCorp's providers whose resources exist only in state. */
const HARMLESS_PROVIDERS = ["random", "time", "tls"];

/** What cdktf names the data source through which one stack reads another, before that one's construct path. */
const CROSS_STACK = "cross-stack-reference-input-";

export interface Isolated {
  readonly config: Config;
  /** The addresses of the resources, data sources and modules that dev does not run. */
  readonly skipped: readonly string[];
}

/**
 * Rewrites a stack so that applying it reaches only the local Host and local state. The result is built from what is
 * known to be safe, so backends, import blocks, modules and whatever Terraform adds next are all left behind.
 * @param siblings the stacks before it, already rewritten
 */
export function isolate({ name, config: source }: Stack, siblings: readonly Stack[]): Isolated {
  const leftOut = new LeftOut(Object.keys(source.module ?? {}).map((name) => `module.${name}`));
  const runs = (type: string) => type === "terraform_data" || isLocalProvider(source, providerOf(type));
  const resources = keep(source.resource, "", leftOut, (type, _, block) => (runs(type) ? block : undefined));
  const sources = keep(source.data, "data.", leftOut, (type, name, block) =>
    type === "terraform_remote_state" ? siblingState(name, siblings, source, leftOut) : runs(type) ? block : undefined,
  );
  const locals = leftOut.pruneLocals(source.locals ?? {});

  const resource = keep(resources, "", leftOut, (type, name, block) => confine(`${type}.${name}`, block, leftOut));
  const data = keep(sources, "data.", leftOut, (type, name, block) => confine(`data.${type}.${name}`, block, leftOut));
  const used = new Set(["takoform", ...Object.keys({ ...resource, ...data }).map(providerOf)]);
  const body = withoutEmpty({
    terraform: {
      backend: { local: { path: stateFileOf(name) } },
      ...withoutEmpty({
        required_providers: filter(source.terraform?.required_providers, (_, name) => used.has(name)),
      }),
    },
    provider: withoutEmpty({
      ...filter(source.provider, (_, name) => used.has(name)),
      // The endpoint, token and artifact store come from the environment, which dev controls.
      takoform: takoformProviders(source).map(({ alias, space, host_api }) => ({ alias, space, host_api })),
    }),
    resource,
    data,
    locals,
    output: filter(source.output, (block) => !leftOut.usedBy(block)),
    moved: source.moved?.filter(({ to }) => runs(to.split(".")[0])),
  });
  // A variable that only skipped blocks use, such as a cloud's key, must not be asked for.
  const text = JSON.stringify([body, source.variable]);
  const variable = filter(source.variable, (_, name) => text.includes(`var.${name}`));
  return { config: { ...body, ...withoutEmpty({ variable }) }, skipped: leftOut.skipped };
}

/** From any stack's folder. */
function stateFileOf(stack: string): string {
  return `../${stack}/dev.tfstate`;
}

function providerOf(type: string): string {
  return type.split("_")[0];
}

function isLocalProvider({ terraform }: Config, name: string): boolean {
  if (name === "takoform") return true;
  const source = terraform?.required_providers?.[name]?.source ?? name;
  return HARMLESS_PROVIDERS.includes(name) && source.replace(/^(registry\.[\w.]+\/)?hashicorp\//, "") === name;
}

/** Points a reference between stacks at dev's own state. Any other remote state is a real backend. */
function siblingState(name: string, siblings: readonly Stack[], source: Config, leftOut: LeftOut): Block | undefined {
  const sibling = siblings.find(({ path }) => name === logicalId(CROSS_STACK + path));
  if (!sibling) return undefined;
  const reads = new RegExp(`data\\.terraform_remote_state\\.${name}\\.outputs\\.([\\w-]+)`, "g");
  for (const [address, output] of JSON.stringify(source).matchAll(reads)) {
    if (!sibling.config.output?.[output]) leftOut.addValue(address);
  }
  return { backend: "local", config: { path: stateFileOf(sibling.name) } };
}

function logicalId(id: string): string {
  return id.replaceAll("/", "--").replace(/[^\w-]/g, "");
}

/** Takes from a block what would act outside the local Host, or only makes sense on a real one. */
function confine(address: string, block: Block, leftOut: LeftOut): Block {
  const dependsOn = (block.depends_on as string[] | undefined)?.filter((other) => !leftOut.usedBy(other));
  const confined = {
    ...block,
    depends_on: dependsOn,
    provisioner: undefined,
    connection: undefined,
    offering: undefined,
  };
  leftOut.refuseUseBy(String(block.construct_path ?? address), confined);
  return confined;
}

/** Maps each block, and leaves out those that map to nothing. */
function keep(
  blocks: BlocksByType = {},
  prefix: string,
  leftOut: LeftOut,
  change: (type: string, name: string, block: Block) => Block | undefined,
): BlocksByType {
  const kept: BlocksByType = {};
  for (const [type, named] of Object.entries(blocks)) {
    for (const [name, block] of Object.entries(named)) {
      const changed = change(type, name, block);
      if (changed) (kept[type] ??= {})[name] = changed;
      else leftOut.skip(`${prefix}${type}.${name}`);
    }
  }
  return kept;
}

function filter<T>(members: Record<string, T> = {}, test: (value: T, name: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(members).filter(([name, value]) => test(value, name)));
}

/** Terraform refuses some empty sections. */
function withoutEmpty<T extends Record<string, object | undefined>>(sections: T): Partial<T> {
  return filter(sections, (section) => Object.keys(section ?? {}).length > 0) as Partial<T>;
}
