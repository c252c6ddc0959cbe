import { LOOPBACK_ORIGIN, show } from "../forms/grammars";
import { laneOf } from "../forms/lanes";
import { Lane } from "../forms/types";

/** How to reach a Host, as users write it. Each setting left out is read from the environment. */
export interface HostOptions {
  readonly endpoint?: string;
  readonly space?: string;
  readonly token?: string;
  /** The environment variable that holds this Host's token. */
  readonly tokenFromEnv?: string;
  /** The provider has a `token` prop, which synth saved on another machine. */
  readonly tokenMissing?: boolean;
  readonly hostApi?: string;
  readonly artifactStore?: string;
  readonly artifactPublicUrl?: string;
}

export interface StoreCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

export interface StoreSettings {
  /** The bucket, and any key prefix. Without it the operator is trusted to hold the artifacts. */
  readonly url?: string;
  readonly publicUrl: string;
  /** Without a region, the signer takes the one in the store's address, or else us-east-1. */
  readonly region?: string;
  /** How the names of the environment variables that hold the keys begin. */
  readonly keyPrefix: "TAKOFORM_ARTIFACT" | "AWS";
  readonly credentials?: StoreCredentials;
}

export interface HostSettings {
  readonly origin: string;
  readonly space?: string;
  readonly token?: string;
  readonly lane?: Lane;
  readonly store?: StoreSettings;
}

export type Environment = Readonly<Record<string, string | undefined>>;
type Variable = (name: string) => string | undefined;

export function resolveSettings(options: HostOptions, environment: Environment): HostSettings {
  // Trimmed, since a file of settings saved with CRLF leaves a carriage return on each value.
  const variable = (name: string) => environment[name]?.trim() || undefined;
  const endpoint = options.endpoint ?? variable("TAKOFORM_ENDPOINT");
  if (!endpoint) {
    throw new Error(
      "There is no Host to deploy to. Set TAKOFORM_ENDPOINT, or endpoint on TakoformProvider. " +
        '"takoform host" starts a local Host and prints its settings.',
    );
  }
  const url = secureUrl("The endpoint", endpoint);
  if (url.pathname !== "/")
    throw new Error(`The endpoint has the path ${show(url.pathname)}. Use ${url.origin} alone.`);
  const token = options.token?.trim() || environmentToken(options, url.origin, variable);
  if (token && !/^[!-~]+$/.test(token)) {
    throw new Error("The token holds white space or a character outside ASCII. Copy it again.");
  }
  const hostApi = options.hostApi ?? variable("TAKOFORM_HOST_API");
  return {
    origin: url.origin,
    space: options.space ?? variable("TAKOFORM_SPACE"),
    token,
    lane: hostApi === undefined ? undefined : laneOf(hostApi),
    store: storeSettings(options, variable),
  };
}

/** TAKOFORM_TOKEN belongs to the Host in TAKOFORM_ENDPOINT, and is never sent to a Host that has a token of its own. */
function environmentToken(options: HostOptions, origin: string, variable: Variable): string | undefined {
  const { tokenFromEnv, tokenMissing } = options;
  const token = variable(tokenFromEnv ?? "TAKOFORM_TOKEN");
  if (tokenFromEnv && !token) throw new Error(`The token for ${origin} is missing. Set ${tokenFromEnv}.`);
  const tokensHost = variable("TAKOFORM_ENDPOINT");
  const forThisHost = tokensHost ? URL.parse(tokensHost)?.origin === origin : !tokenMissing;
  if (tokenFromEnv || forThisHost || !(token || tokenMissing)) return token;
  throw new Error(
    `There is no token for ${origin}. ${tokenMissing ? "The provider's token prop stays on the machine that ran synth. " : ""}` +
      "TAKOFORM_TOKEN is only sent to the Host in TAKOFORM_ENDPOINT, which is not this one.\n" +
      `Name this Host's own variable in tokenFromEnv on TakoformProvider, or set TAKOFORM_ENDPOINT to ${origin}.`,
  );
}

function storeSettings(options: HostOptions, variable: Variable): StoreSettings | undefined {
  const base = (label: string, text?: string) => text && baseUrlOf(label, text);
  const url = base("The artifact store", options.artifactStore ?? variable("TAKOFORM_ARTIFACT_STORE"));
  const publicUrl =
    base("The artifacts' public URL", options.artifactPublicUrl ?? variable("TAKOFORM_ARTIFACT_PUBLIC_URL")) ?? url;
  return publicUrl ? { url, publicUrl, ...signingSettings(url, variable) } : undefined;
}

/** The AWS variables may be for another account, so setting any of the store's own keys turns all of them off. */
function signingSettings(url: string | undefined, variable: Variable): Omit<StoreSettings, "url" | "publicUrl"> {
  const keys = (prefix: string) =>
    ["ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"].map((name) => variable(`${prefix}_${name}`));
  const keyPrefix = keys("TAKOFORM_ARTIFACT").some(Boolean) ? "TAKOFORM_ARTIFACT" : "AWS";
  const [accessKeyId, secretAccessKey, sessionToken] = keys(keyPrefix);
  const onR2 = url && new URL(url).hostname.endsWith(".r2.cloudflarestorage.com");
  return {
    keyPrefix,
    region: variable("TAKOFORM_ARTIFACT_REGION") ?? (onR2 ? "auto" : variable(`${keyPrefix}_REGION`)),
    credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
  };
}

/** The keys that sign requests to the store. Only publishing needs them, so they are not checked any earlier. */
export function storeCredentials({ url, credentials, keyPrefix }: StoreSettings): StoreCredentials {
  if (!credentials) {
    throw new Error(
      `Publishing to ${url} needs TAKOFORM_ARTIFACT_ACCESS_KEY_ID and TAKOFORM_ARTIFACT_SECRET_ACCESS_KEY. Set both. ` +
        "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are used only if the store has no key or session token of its own.",
    );
  }
  // Node refuses such a header with an error that quotes the value.
  if (/[^ -~]/.test(credentials.accessKeyId + (credentials.sessionToken ?? ""))) {
    throw new Error(
      `${keyPrefix}_ACCESS_KEY_ID or ${keyPrefix}_SESSION_TOKEN holds a line break or a character outside ASCII. Copy it again.`,
    );
  }
  return credentials;
}

/** The one spelling of a URL that paths are added to. A manifest's digest covers its URLs, so the spelling matters. */
export function baseUrlOf(label: string, text: string): string {
  return secureUrl(label, text).href.replace(/\/$/, "");
}

/** Parses a URL that credentials may be sent to. It is never shown whole, since it may hold a password. */
function secureUrl(label: string, text: string): URL {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(`${label} is not a URL. Write it as https://host.example.`);
  if (url.username || url.password || url.search || url.hash) {
    throw new Error(`${label} has a user, a query or a fragment. Remove it.`);
  }
  if (url.protocol === "http:" && !LOOPBACK_ORIGIN.test(url.origin)) {
    throw new Error(`${label} ${url.origin} is plain HTTP, which is only allowed on loopback. Use https://.`);
  }
  return url;
}
