import { HOSTNAME, PROTOCOL } from "../../forms/grammars";
import { inLane } from "../../forms/spec";
import { Field, Fields, Grammar, Lane } from "../../forms/types";

/** A spec's JSON Schema, generated from the catalog. It is not the published schema that a Form's digest covers. */
export function specSchema(fields: Fields, lane: Lane): object {
  const present = Object.entries(fields).filter(([, field]) => inLane(field, lane));
  return closedObject(
    Object.fromEntries(present.map(([name, field]) => [name, { ...fieldSchema(field, lane), default: field.default }])),
    present.filter(([, field]) => !field.optional && field.default === undefined).map(([name]) => name),
  );
}

function fieldSchema(field: Field, lane: Lane): object {
  switch (field.type) {
    case "reference":
      return closedObject({ apiVersion: { const: lane.family }, kind: { const: field.kind }, name: text(lane.names) });
    case "service":
      return closedObject({ apiVersion: { type: "string" }, protocol: text(PROTOCOL) });
    case "integer":
      return { type: "integer", minimum: field.min, maximum: field.max };
    case "boolean":
      return { type: "boolean" };
    case "string":
      return text(field.grammar);
    case "hostname":
      return text(HOSTNAME);
    case "cron":
      return { type: "string" };
    case "json":
      return { type: "object" };
    case "object":
      return specSchema(field.fields, lane);
    case "set":
      return { type: "array", uniqueItems: true, maxItems: field.max, items: text(field.grammar) };
    case "list": {
      const items = specSchema(field.fields, lane);
      return { type: "array", minItems: field.min, maxItems: field.max, items, "x-takoform-binding": field.binding };
    }
  }
}

function closedObject(properties: object, required = Object.keys(properties)): object {
  return { type: "object", additionalProperties: false, required, properties };
}

/** A JSON Schema pattern cannot have flags, so a grammar whose RegExp has flags gets only a description. */
function text({ pattern, rule }: Grammar): object {
  const source = pattern instanceof RegExp && pattern.flags === "" ? pattern.source : undefined;
  return { type: "string", pattern: source, description: `It must be ${rule}.` };
}
