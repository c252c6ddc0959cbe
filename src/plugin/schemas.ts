import { RESOURCE_TYPES } from "../forms/catalog";
import { PROVIDER_SCHEMA, resourceSchema, Schema, SCHEMA_VERSION } from "../lifecycle/schema";

const NESTING = { single: 1, list: 2 };

function attributes(schema: Schema): object[] {
  return Object.entries(schema).map(([name, { type, ...presence }]) => ({
    name,
    ...presence,
    ...(typeof type === "object" && "of" in type
      ? { nestedType: { attributes: attributes(type.of), nesting: type.many ? NESTING.list : NESTING.single } }
      : { type: JSON.stringify(type) }),
  }));
}

/** The answer to GetProviderSchema. */
export function providerSchemas(): object {
  const resources = RESOURCE_TYPES.map((form) => [
    form.terraformType,
    { version: SCHEMA_VERSION, block: { attributes: attributes(resourceSchema(form)) } },
  ]);
  return {
    provider: { block: { attributes: attributes(PROVIDER_SCHEMA) } },
    resourceSchemas: Object.fromEntries(resources),
    capabilities: { planDestroy: true, getProviderSchemaOptional: true },
  };
}
