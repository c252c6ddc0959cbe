export type LaneName = "v1alpha3" | "v1beta1" | "v1" | "v2";

/**
 * A Form's desired state in the one shape that every lane shares: the wire's member names, with each reference
 * written as the bare name of its target.
 */
export type Spec = Record<string, unknown>;

export interface Grammar {
  readonly pattern: Pick<RegExp, "test">;
  /** Completes the sentence "It must be …". */
  readonly rule: string;
}

export type FieldType =
  | { readonly type: "reference"; readonly kind: string }
  | { readonly type: "integer"; readonly min: number; readonly max: number }
  | { readonly type: "boolean" }
  | { readonly type: "string"; readonly grammar: Grammar }
  | { readonly type: "hostname" }
  | { readonly type: "cron" }
  /** A standard service, written as its protocol. */
  | { readonly type: "service" }
  | { readonly type: "json" }
  | { readonly type: "set"; readonly grammar: Grammar; readonly max?: number }
  | { readonly type: "object"; readonly fields: Fields }
  /** Compared as a set, in which the member `key` is unique. */
  | {
      readonly type: "list";
      readonly fields: Fields;
      readonly key: string;
      readonly min: number;
      readonly max: number;
    };

export type Field = FieldType & {
  /** The Terraform attribute, where that is not the member's name in snake case. */
  readonly attribute?: string;
  readonly optional?: boolean;
  readonly default?: unknown;
  /** Changes in place. Every other field forces a replacement. */
  readonly mutable?: boolean;
  /** The only lanes that have this field. */
  readonly lanes?: readonly LaneName[];
  /** Its keys, members or `name`s become properties of the Worker's `env`. */
  readonly environment?: boolean;
  /** The Binding contract that a Host must support to take entries here. */
  readonly binding?: string;
};

export type Fields = Readonly<Record<string, Field>>;

export type ArtifactKind = "WorkerBundle" | "StaticAssetBundle" | "MigrationBundle";

export interface Form {
  readonly kind: string;
  /** Lower-case words joined by hyphens. Derived names start with it. */
  readonly slug: string;
  readonly terraformType: string;
  readonly role: "identity" | "revision" | "deployment" | "attachment";
  readonly fields: Fields;
  /** Deleting it destroys users' data. */
  readonly holdsData?: boolean;
  /** Its spec addresses files of this kind. */
  readonly artifact?: ArtifactKind;
  /** Every version that the worker's deployment weights must have this handler. */
  readonly needsHandler?: string;
  /** The Host assigns it a `hostname` and a `url`. */
  readonly assignsAddress?: boolean;
  /** The target of this reference admits one resource of this Form. */
  readonly onePer?: string;
  /** It records applied migrations. Nothing refers to it, so a change is a delete and a create under one name. */
  readonly appliesMigrations?: boolean;
  /** The members of v2's `observed` that together prove it ready. */
  readonly evidence: readonly string[];
}

export interface FormRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly definitionVersion: string;
  readonly schemaDigest: string;
}

export interface ArtifactRules {
  readonly path: Grammar;
  readonly maxPathBytes: number;
  readonly maxFiles: Readonly<Record<ArtifactKind, number>>;
  readonly maxFileBytes: number;
  readonly maxTotalBytes: number;
  readonly moduleTypes: readonly string[];
}

export interface Lane {
  readonly name: LaneName;
  readonly wire: "formref" | "v2";
  /** A FormRef's `apiVersion`, or the start of a Form's URL. */
  readonly family: string;
  /** The keys that name a Form in the query of a read or a delete. */
  readonly identityQuery: readonly ("group" | "kind" | "definitionVersion" | "schemaDigest")[];
  readonly names: Grammar;
  /** A name is unique in its space across all Forms, not only within its own. */
  readonly sharedNames: boolean;
  readonly spaces: Grammar;
  readonly artifacts: ArtifactRules;
  /** A WorkerVersion may serve assets with no code. */
  readonly codelessVersions: boolean;
  /** A database admits one live SQLiteMigrationApplication. */
  readonly oneMigrationApplication: boolean;
  /** A request can carry the values of secrets. */
  readonly carriesSecrets: boolean;
  /** `/forms` lists what is available in a space. */
  readonly listsForms: boolean;
  /** By kind, each carried `[version, digest]`. New resources take the first. */
  readonly forms: Readonly<Record<string, readonly (readonly [string, string?])[]>>;
}

/** One exact Form on one lane. There is one object for each, so they compare with `===`. */
export interface Identity {
  readonly form: Form;
  readonly lane: Lane;
  readonly version: string;
  /** Its name on the FormRef wire. */
  readonly ref?: FormRef;
  /** Its name on the v2 wire. */
  readonly url?: string;
}
