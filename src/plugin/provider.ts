import { Commons } from "../client/commons";
import { FORMS } from "../forms/catalog";
import { Form } from "../forms/types";
import { Lifecycle, Result } from "../lifecycle/lifecycle";
import { holdsUnknown, pick, State } from "../lifecycle/values";
import { withoutMarkup } from "./markup";
import { settingsOf, surroundings } from "./options";
import { providerSchemas } from "./schemas";
import { decodeValue, encodeValue, Value } from "./values";

/** The fields of all requests. Each method has those that messages.ts lists for it. */
export interface Request {
  readonly typeName: string;
  readonly config: Value;
  readonly prior: Value;
  readonly planned: Value;
  readonly priorPrivate: string;
  readonly version: number;
  readonly rawState: { readonly json: string };
  readonly id: string;
}

export type Methods = Readonly<Record<string, (request: Request) => Promise<object>>>;

const SEVERITY = { error: 1, warning: 2 };

/** Terraform's Provider service. */
export function providerMethods(lifecycle: Lifecycle, commons: Commons, refreshFollows: boolean): Methods {
  const place = { ...surroundings(), commons };
  // A setting that is not known yet must not fall back to the environment, which may name another Host.
  const optionsOf = (config: State) => (holdsUnknown(config) ? undefined : { ...settingsOf(config), ...place });
  // Terraform does not validate a provider block that is empty.
  let block: State = {};
  const expectRefresh = (config: State) => {
    refreshFollows = false;
    try {
      const options = optionsOf(block);
      if (options) lifecycle.expectRefresh(options, config);
    } catch {
      // A valid stack needs no Host. What is wrong with the settings is said when Terraform configures the provider.
    }
  };
  return {
    GetProviderSchema: async () => providerSchemas(),

    async ValidateProviderConfig(request) {
      block = decodeValue(request.config)!;
      return {};
    },

    async ValidateResourceConfig(request) {
      const config = decodeValue(request.config)!;
      if (refreshFollows) expectRefresh(config);
      return reply(await lifecycle.validate(formOf(request), config, place.dataFolder));
    },

    async ConfigureProvider(request) {
      const options = optionsOf(decodeValue(request.config)!);
      return options ? reply(await lifecycle.configure(options)) : {};
    },

    UpgradeResourceState: async (request) =>
      reply(await lifecycle.upgrade(formOf(request), request.version, JSON.parse(request.rawState.json) as State)),

    ReadResource: async (request) => reply(await lifecycle.read(formOf(request), decodeValue(request.prior)!)),

    // Terraform plans a replacement, one asked for with -replace too, in two calls. The second has no prior state, only
    // the private data from the first.
    async PlanResourceChange(request) {
      const prior = decodeValue(request.prior);
      const replaced = request.priorPrivate ? (JSON.parse(request.priorPrivate) as State) : undefined;
      const result = await lifecycle.plan(formOf(request), prior, decodeValue(request.config), replaced);
      return {
        ...reply(result),
        requiresReplace: result.replace?.map((attributeName) => ({ steps: [{ attributeName }] })),
        plannedPrivate: prior?.deletion_protection
          ? JSON.stringify(pick(prior, ["deletion_protection", "construct_path"]))
          : undefined,
      };
    },

    ApplyResourceChange: async (request) =>
      reply(await lifecycle.apply(formOf(request), decodeValue(request.prior), decodeValue(request.planned))),

    async ImportResourceState(request) {
      const result = await lifecycle.import(formOf(request), request.id);
      const { state, diagnostics } = reply(result);
      return { imported: result.state ? [{ typeName: request.typeName, state }] : [], diagnostics };
    },

    async StopProvider() {
      await lifecycle.stop();
      return {};
    },
  };
}

function formOf({ typeName }: Request): Form {
  return FORMS.find((form) => form.terraformType === typeName)!;
}

function reply({ state, diagnostics }: Result): { state: Value; diagnostics: object[] } {
  return {
    state: encodeValue(state),
    diagnostics: diagnostics.map(({ severity, summary, detail }) => ({
      severity: SEVERITY[severity],
      summary: withoutMarkup(summary),
      detail: withoutMarkup(detail),
    })),
  };
}
