import { RESOURCE_TYPES } from "../../forms/catalog";
import { Form } from "../../forms/types";
import { State } from "../../lifecycle/values";
import { Engine } from "../engine";
import { Stack } from "./stack";

/** A Takoform resource in a stack's state. */
export interface Recorded {
  readonly form: Form;
  readonly state: State;
  /** The alias of the resource's provider. */
  readonly alias?: string;
}

interface StateFile {
  readonly resources?: { type: string; provider: string; instances: { attributes: State }[] }[];
}

/** Reads state with `state pull`, which works with any backend. */
export async function recordedResources(engine: Engine, { folder }: Stack): Promise<Recorded[]> {
  await engine.init({ cwd: folder });
  const pulled = await engine.output(["state", "pull"], { cwd: folder });
  const { resources = [] } = JSON.parse(pulled.trim() || "{}") as StateFile;
  return RESOURCE_TYPES.flatMap((form) =>
    resources
      .filter(({ type }) => type === form.terraformType)
      .flatMap(({ provider, instances }) => {
        const alias = /\]\.([\w-]+)$/.exec(provider)?.[1];
        return instances.map(({ attributes }) => ({ form, state: attributes, alias }));
      }),
  );
}
