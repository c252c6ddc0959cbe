import { ARTIFACT_URL, CAPITALS, DIGEST, HEX_DIGEST, IDENTIFIER, oneOf } from "./grammars";
import { Field, Fields, Form, LaneName } from "./types";

/** The weights of a deployment's versions add up to this. */
export const TOTAL_WEIGHT = 10000;

export const HANDLERS = ["fetch", "scheduled", "queue"] as const;

function reference(kind: string): Field {
  return { type: "reference", kind };
}

function setting(min: number, max: number): Field {
  return { type: "integer", min, max, mutable: true };
}

function bindings(kind: string, binding: string, lanes?: LaneName[]): Field {
  const fields: Fields = {
    name: { type: "string", grammar: IDENTIFIER },
    resource: { ...reference(kind), attribute: "target_name" },
  };
  return { type: "list", fields, key: "name", min: 0, max: 64, default: [], environment: true, binding, lanes };
}

function define(kind: string, slug: string, rest: Omit<Form, "kind" | "slug" | "terraformType">): Form {
  return { kind, slug, terraformType: `takoform_${slug.replaceAll("-", "_")}`, ...rest };
}

const worker = reference("ModuleWorker");

const ARTIFACT_FIELDS: Fields = {
  manifestDigest: { type: "string", grammar: DIGEST, lanes: ["v1alpha3", "v1beta1", "v1"] },
  artifact: {
    type: "object",
    fields: { url: { type: "string", grammar: ARTIFACT_URL }, sha256: { type: "string", grammar: HEX_DIGEST } },
    lanes: ["v2"],
  },
};
const ARTIFACT = { role: "revision", fields: ARTIFACT_FIELDS, evidence: ["manifestSha256"] } as const;

const CLASS_FIELDS: Fields = { worker, className: { type: "string", grammar: IDENTIFIER } };

const VERSION_FIELDS: Fields = {
  worker,
  bundle: { ...reference("WorkerBundle"), optional: true },
  handlers: { type: "set", grammar: oneOf(...HANDLERS) },
  assets: {
    type: "object",
    optional: true,
    fields: {
      bundle: reference("StaticAssetBundle"),
      runWorkerFirst: { type: "boolean" },
      notFoundHandling: { type: "string", grammar: oneOf("none", "single_page_application") },
    },
  },
  vars: { type: "json", attribute: "vars_json", default: {}, environment: true },
  requiredSensitiveVars: { type: "set", grammar: CAPITALS, max: 64, default: [], environment: true },
  kvBindings: bindings("EdgeKVNamespace", "module-worker.edge-kv"),
  bucketBindings: bindings("ObjectBucket", "module-worker.object-bucket"),
  sqliteBindings: bindings("SQLiteDatabase", "module-worker.sqlite"),
  queueProducerBindings: bindings("AtLeastOnceQueue", "module-worker.queue-producer"),
  serviceBindings: bindings("ModuleWorker", "module-worker.service"),
  actorBindings: bindings("ActorNamespace", "module-worker.actor", ["v1", "v2"]),
  workflowBindings: bindings("DurableWorkflow", "module-worker.workflow", ["v1", "v2"]),
  containerBindings: { ...bindings("FormResource", "module-worker.container", ["v2"]), byVersion: true },
  externalServices: {
    type: "list",
    fields: {
      name: { type: "string", grammar: CAPITALS },
      service: { type: "service", attribute: "protocol" },
      required: { type: "boolean", default: true },
    },
    key: "name",
    min: 0,
    max: 16,
    default: [],
    environment: true,
    lanes: ["v1"],
  },
};

export const FORMS: readonly Form[] = [
  define("ModuleWorker", "module-worker", { role: "identity", fields: {}, evidence: ["ready"] }),
  define("WorkerBundle", "worker-bundle", { ...ARTIFACT, artifact: "WorkerBundle" }),
  define("StaticAssetBundle", "static-asset-bundle", { ...ARTIFACT, artifact: "StaticAssetBundle" }),
  define("WorkerVersion", "worker-version", { role: "revision", fields: VERSION_FIELDS, evidence: ["ready"] }),
  define("WorkerDeployment", "worker-deployment", {
    role: "deployment",
    fields: {
      worker,
      versions: {
        type: "list",
        fields: { workerVersion: reference("WorkerVersion"), weight: setting(1, TOTAL_WEIGHT) },
        key: "workerVersion",
        min: 1,
        max: 8,
        mutable: true,
      },
    },
    onePer: "worker",
    evidence: ["ready", "active"],
  }),
  define("WorkerEndpoint", "worker-endpoint", {
    role: "attachment",
    fields: { worker },
    needsHandler: "fetch",
    assignsAddress: true,
    onePer: "worker",
    evidence: ["tlsReady", "activeDeploymentRouteReady"],
  }),
  define("WorkerCustomDomain", "worker-custom-domain", {
    role: "attachment",
    fields: { worker, hostname: { type: "hostname" } },
    needsHandler: "fetch",
    evidence: ["tlsReady", "activeDeploymentRouteReady", "dnsControlVerified"],
  }),
  define("WorkerCronTrigger", "worker-cron-trigger", {
    role: "attachment",
    fields: { worker, cron: { type: "cron", mutable: true } },
    needsHandler: "scheduled",
    evidence: ["scheduleReady"],
  }),
  define("EdgeKVNamespace", "edge-kv-namespace", {
    role: "identity",
    fields: {},
    holdsData: true,
    evidence: ["namespaceExists"],
  }),
  define("ObjectBucket", "edge-object-bucket", {
    role: "identity",
    fields: {},
    holdsData: true,
    evidence: ["bucketExists"],
  }),
  define("SQLiteDatabase", "sqlite-database", {
    role: "identity",
    fields: {},
    holdsData: true,
    evidence: ["databaseExists"],
  }),
  define("SQLiteMigrationSet", "sqlite-migration-set", { ...ARTIFACT, artifact: "MigrationBundle" }),
  define("SQLiteMigrationApplication", "sqlite-migration-application", {
    role: "attachment",
    fields: { database: reference("SQLiteDatabase"), migrationSet: reference("SQLiteMigrationSet") },
    appliesMigrations: true,
    evidence: ["ready"],
  }),
  define("AtLeastOnceQueue", "at-least-once-queue", {
    role: "identity",
    fields: {
      messageRetentionSeconds: setting(60, 1209600),
      deliveryDelaySeconds: { ...setting(0, 43200), default: 0 },
    },
    holdsData: true,
    evidence: ["queueExists"],
  }),
  define("QueueConsumer", "queue-consumer", {
    role: "attachment",
    fields: {
      queue: reference("AtLeastOnceQueue"),
      worker,
      maxBatchSize: setting(1, 100),
      maxBatchTimeoutSeconds: setting(0, 60),
      maxConcurrency: setting(1, 250),
      maxRetries: setting(0, 100),
      retryDelaySeconds: setting(0, 43200),
      deadLetterQueue: { ...reference("AtLeastOnceQueue"), optional: true, mutable: true },
    },
    needsHandler: "queue",
    onePer: "queue",
    evidence: ["queueExists", "workerExists", "consumerAttached"],
  }),
  define("ActorNamespace", "actor-namespace", {
    role: "identity",
    fields: CLASS_FIELDS,
    holdsData: true,
    evidence: ["ready"],
  }),
  define("DurableWorkflow", "durable-workflow", {
    role: "identity",
    fields: CLASS_FIELDS,
    holdsData: true,
    evidence: ["ready"],
  }),
];

/** A resource of any v2 Form. Nothing is known of that Form, so it may hold data. */
export const FORM_RESOURCE = define("FormResource", "form-resource", {
  role: "identity",
  fields: { spec: { type: "json", attribute: "spec_json", mutable: true } },
  holdsData: true,
  opaque: true,
  evidence: [],
});

/** Everything that a stack can declare. */
export const RESOURCE_TYPES: readonly Form[] = [...FORMS, FORM_RESOURCE];

export function findForm(kind: string): Form | undefined {
  return RESOURCE_TYPES.find((form) => form.kind === kind);
}

export function formOf(kind: string): Form {
  const form = findForm(kind);
  if (!form) throw new Error(`There is no Form "${kind}". Use one of ${FORMS.map((each) => each.kind).join(", ")}.`);
  return form;
}

/** Whether a Host takes a changed spec for an existing resource. */
export function isUpdatable(form: Form): boolean {
  return Object.values(form.fields).some((field) => field.mutable);
}

/** The kinds that a Form's fields can refer to. */
export function kindsReferredTo(fields: Fields): string[] {
  return Object.values(fields).flatMap((field) =>
    "fields" in field ? kindsReferredTo(field.fields) : field.type === "reference" ? field.kind : [],
  );
}
