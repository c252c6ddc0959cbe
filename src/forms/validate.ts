import { TOTAL_WEIGHT } from "./catalog";
import { parseCron } from "./cron";
import { grammarProblem, HOSTNAME, PROTOCOL, show, VAR_KEY } from "./grammars";
import { isRecord, MAX_JSON_DEPTH } from "./json";
import { LANES } from "./lanes";
import { inLane, sameValue } from "./spec";
import { Field, Fields, Form, Grammar, Lane, Spec } from "./types";

export interface ValidationOptions {
  /** Without a lane, a value is a problem only if every lane refuses it. */
  readonly lane?: Lane;
  /** Tells whether a value is not known yet, as a token is. Unknown values pass validation. */
  readonly isUnknown?: (value: unknown) => boolean;
}

export type Problem = string | undefined;

interface JsonLimits {
  readonly depth: number;
  readonly members: number;
  readonly characters: number;
  readonly key?: Grammar;
}

const VAR_LIMITS: JsonLimits = { depth: 8, members: 64, characters: 8192, key: VAR_KEY };
/** A FormResource's spec must still fit inside the documents that a Host answers with. */
const SPEC_LIMITS: JsonLimits = { depth: MAX_JSON_DEPTH - 4, members: Infinity, characters: Infinity };

/** Lists everything that is wrong with a spec, as one message for each problem. */
export function specProblems(form: Form, spec: Spec, options: ValidationOptions = {}): string[] {
  const checker = new SpecChecker(options.lane, options.isUnknown ?? (() => false));
  const problems = definedOnly(checker.members("", form.fields, spec));
  return problems.length > 0 ? problems : definedOnly(checker.crossFieldProblems(form, spec));
}

/** Throws one error that lists every problem, if there is any. */
export function refuseAny(problems: readonly Problem[]): void {
  const found = definedOnly(problems);
  if (found.length > 0) throw new Error(found.join("\n"));
}

export function nameProblem(label: string, name: unknown, lane?: Lane): Problem {
  return laneProblem(label, name, lane, (each) => each.names);
}

export function spaceProblem(label: string, space: unknown, lane?: Lane): Problem {
  return laneProblem(label, space, lane, (each) => each.spaces);
}

function laneProblem(label: string, value: unknown, lane: Lane | undefined, pick: (lane: Lane) => Grammar): Problem {
  const problems = (lane ? [lane] : LANES).map((each) => grammarProblem(label, value, pick(each)));
  // The oldest lane's rule is the one to state, since a name that follows it suits every lane.
  return problems.every(Boolean) ? problems.at(-1) : undefined;
}

function definedOnly(problems: readonly Problem[]): string[] {
  return problems.filter((problem) => problem !== undefined);
}

function repeated(values: unknown[]): unknown[] {
  return [...new Set(values.filter((value, index) => values.indexOf(value) !== index))];
}

class SpecChecker {
  constructor(
    private readonly lane: Lane | undefined,
    private readonly isUnknown: (value: unknown) => boolean,
  ) {}

  members(prefix: string, fields: Fields, spec: Spec): Problem[] {
    const unknownNames = Object.keys(spec).filter((name) => !Object.hasOwn(fields, name));
    return [
      ...unknownNames.map((name) => `${prefix}${name} is not a field. Remove it.`),
      ...Object.entries(fields).flatMap(([name, field]) => this.member(prefix + name, field, spec[name])),
    ];
  }

  /** The rules that span fields. */
  crossFieldProblems(form: Form, spec: Spec): Problem[] {
    const names = Object.entries(form.fields).flatMap(([name, field]) =>
      field.environment ? this.keys(spec[name]) : [],
    );
    return [
      ...repeated(names).map((name) => `${show(name)} names more than one var, secret or binding. Rename one.`),
      form.role === "deployment" ? this.weights(spec.versions) : undefined,
      form.fields.handlers ? this.code(spec, names) : undefined,
      typeof spec.queue === "string" && spec.queue === spec.deadLetterQueue
        ? "deadLetterQueue is the queue that is consumed. Use another queue."
        : undefined,
    ];
  }

  private member(path: string, field: Field, value: unknown): Problem[] {
    if (this.lane && !inLane(field, this.lane)) {
      if (value === undefined || sameValue(field, value, undefined)) return [];
      return [`${path} is not on lane ${this.lane.name}. Remove it, or set hostApi to ${field.lanes!.join(" or ")}.`];
    }
    if (value === undefined) {
      const needed = !field.optional && field.default === undefined && (this.lane || !field.lanes);
      return needed ? [`${path} is required.`] : [];
    }
    return this.isUnknown(value) ? [] : this.value(path, field, value);
  }

  private value(path: string, field: Field, value: unknown): Problem[] {
    const mustBe = (rule: string) => [`${path} is ${show(value)}. It must be ${rule}.`];
    switch (field.type) {
      case "reference":
        return [nameProblem(path, value, this.lane)];
      case "integer": {
        const fits = Number.isInteger(value) && Number(value) >= field.min && Number(value) <= field.max;
        return fits ? [] : mustBe(`a whole number from ${field.min} to ${field.max}`);
      }
      case "boolean":
        return typeof value === "boolean" ? [] : mustBe("true or false");
      case "string":
        return [grammarProblem(path, value, field.grammar)];
      case "hostname":
        return [grammarProblem(path, value, HOSTNAME)];
      case "service":
        return [grammarProblem(path, value, PROTOCOL)];
      case "cron":
        return typeof value === "string" ? [cronProblem(path, value)] : mustBe("a cron expression");
      case "json":
        return isRecord(value)
          ? this.json(path, value, 0, field.environment ? VAR_LIMITS : SPEC_LIMITS)
          : mustBe("an object");
      case "object":
        return isRecord(value) ? this.members(`${path}.`, field.fields, value) : mustBe("an object");
      case "set":
      case "list":
        return Array.isArray(value) ? this.entries(path, field, value) : mustBe("a list");
    }
  }

  private entries(path: string, field: Field & { type: "set" | "list" }, entries: unknown[]): Problem[] {
    const [min, max] = [field.type === "list" ? field.min : 0, field.max ?? Infinity];
    if (entries.length < min || entries.length > max) {
      return [`${path} has ${entries.length} entries. It must have from ${min} to ${max}.`];
    }
    const entry: Field =
      field.type === "list" ? { type: "object", fields: field.fields } : { type: "string", grammar: field.grammar };
    const keys = entries.map((each) => (field.type === "list" && isRecord(each) ? each[field.key] : each));
    return [
      ...entries.flatMap((each, index) => this.member(`${path}[${index}]`, entry, each)),
      ...repeated(keys.filter((key) => typeof key === "string")).map(
        (key) => `${path} lists ${show(key)} twice. Remove one.`,
      ),
    ];
  }

  private json(path: string, value: unknown, depth: number, limits: JsonLimits): Problem[] {
    if (value === null || typeof value === "boolean" || Number.isFinite(value) || this.isUnknown(value)) return [];
    if (typeof value === "string") {
      if (/\p{Cs}/u.test(value)) return [`${path} holds half of a surrogate pair. It must be valid Unicode.`];
      const length = [...value].length;
      return length > limits.characters ? [`${path} has ${length} characters. The limit is ${limits.characters}.`] : [];
    }
    if (!Array.isArray(value) && Object.prototype.toString.call(value) !== "[object Object]") {
      return [`${path} is not a JSON value. Use text, a finite number, true, false, null, a list or a map.`];
    }
    if (depth >= limits.depth) return [`${path} nests more than ${limits.depth} levels deep. Flatten it.`];
    const members = Object.entries(value as object);
    if (members.length > limits.members) {
      return [`${path} has ${members.length} members. The limit is ${limits.members}.`];
    }
    return members.flatMap(([key, member]) => [
      Array.isArray(value) || this.isUnknown(key)
        ? undefined
        : limits.key && grammarProblem(`A key of ${path}`, key, limits.key),
      ...this.json(`${path}.${key}`, member, depth + 1, limits),
    ]);
  }

  private keys(value: unknown): unknown[] {
    if (this.isUnknown(value)) return [];
    if (!Array.isArray(value)) return Object.keys(value ?? {});
    return value.map((entry) => (isRecord(entry) ? entry.name : entry)).filter((name) => !this.isUnknown(name));
  }

  private weights(versions: unknown): Problem {
    if (this.isUnknown(versions)) return undefined;
    const weights = (versions as { weight?: number }[]).map((entry) => entry.weight);
    if (weights.some((weight) => weight === undefined || this.isUnknown(weight))) return undefined;
    const sum = (weights as number[]).reduce((a, b) => a + b, 0);
    if (sum === TOTAL_WEIGHT) return undefined;
    return `The weights of versions sum to ${sum} (${weights.join(" + ")}). Make them sum to ${TOTAL_WEIGHT}.`;
  }

  private code(spec: Spec, environment: unknown[]): Problem {
    const noHandlers = Array.isArray(spec.handlers) && spec.handlers.length === 0;
    if (this.lane && !this.lane.codelessVersions && (noHandlers || spec.bundle === undefined)) {
      return `Lane ${this.lane.name} needs a bundle and at least one of handlers. Add them.`;
    }
    const assets = spec.assets as Spec | undefined;
    const lacksFetch =
      Array.isArray(spec.handlers) && !spec.handlers.some((each) => each === "fetch" || this.isUnknown(each));
    if (this.lane?.codelessVersions && assets?.runWorkerFirst === true && lacksFetch) {
      return "assets.runWorkerFirst needs the fetch handler. Add it, or serve the assets first.";
    }
    if (spec.bundle !== undefined || (assets && assets.runWorkerFirst !== true && noHandlers && !environment.length))
      return undefined;
    return "bundle is required, unless the version only serves assets: no handlers, vars, secrets or bindings.";
  }
}

function cronProblem(path: string, expression: string): Problem {
  try {
    parseCron(expression);
    return undefined;
  } catch (error) {
    return `${path} is ${show(expression)}. ${(error as Error).message}`;
  }
}
