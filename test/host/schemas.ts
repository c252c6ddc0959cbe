import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020";

const PUBLISHED = join(__dirname, "../../../shared/takoform");

/** Takoform's published schemas are not part of this repository. */
export const published = (path) => JSON.parse(readFileSync(join(PUBLISHED, path), "utf8"));

export const newAjv = () => new Ajv({ strict: false, validateFormats: false });

/** Returns a function that lists how a document departs from the named schema of a lane. */
export function schemasOf(lane) {
  const ajv = newAjv();
  for (const each of ["v1alpha3", "v1beta1"]) ajv.addSchema(published(`${each}/schemas/form-ref.schema.json`));
  for (const name of ["operation", "artifact-manifest", "host-support-profile"]) {
    ajv.addSchema(published(`common/${name}.schema.json`), name);
  }
  // These two are referred to, but are not among the published files.
  for (const name of ["interface", "binding"]) {
    ajv.addSchema({ type: "object" }, `https://forms.takoform.com/schemas/${name}s/v1alpha1/${name}-ref.schema.json`);
  }
  ajv.addSchema(published(`${lane}/schemas/host-discovery.schema.json`), "discovery");
  const wire = published(`${lane}/schemas/host-api-wire.schema.json`);
  ajv.addSchema(wire);
  return (name, document) => {
    ajv.validate(name in wire.$defs ? `${wire.$id}#/$defs/${name}` : name, document);
    return ajv.errors ?? [];
  };
}
