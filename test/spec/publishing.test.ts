import { Code, Handler, HostApi, ModuleWorker, StaticAssetBundle, WorkerBundle, WorkerVersion } from "../../src";
import { sha256 } from "../../src/forms/json";
import { startTestHost } from "../support/host";
import { Project, workerSource } from "../support/project";
import { startProxy } from "../support/proxy";
import { startBucket } from "./seaweedfs";

const ON_V2 = { provider: { hostApi: HostApi.V2 } };

let bucket, host, store, project, prefix, writes;
let tests = 0;

beforeAll(async () => (bucket = await startBucket()));
afterAll(() => bucket?.close());

beforeEach(async () => {
  prefix = `team/${++tests}`;
  writes = [];
  host = await startTestHost({ lanes: ["v2"] });
  // Writes pass through a proxy that records them. Their signatures cover its address, so the bucket is told that.
  store = await startProxy(new URL(bucket.url).origin);
  store.intercept = async ({ method, path, headers, forward }) => {
    const reply = await forward({ headers: { ...headers, "x-forwarded-host": headers.host } });
    if (method === "PUT" && reply.status === 200) writes.push(path.slice(`/artifacts/${prefix}/`.length));
    return reply;
  };
  project = new Project({
    ...host.env,
    ...bucket.env,
    TAKOFORM_ARTIFACT_STORE: `${store.endpoint}/artifacts/${prefix}`,
    TAKOFORM_ARTIFACT_PUBLIC_URL: `${bucket.url}/${prefix}`,
  }).write({ "dist/index.js": workerSource("one"), "public/a b.html": "<p>a</p>", "public/.well-known/b": "b" });
});

afterEach(async () => {
  project.remove();
  await Promise.all([store.close(), host.close()]);
});

test("a manifest past the lane's limit is refused at plan, before anything is published", async () => {
  const folder = Array(4).fill("字".repeat(80)).join("/");
  project.write(Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`public/${folder}/${index}.txt`, "a"])));
  project.env.TAKOFORM_ARTIFACT_PUBLIC_URL += `/${"long/".repeat(400)}`;
  project.synth(fromFiles, ON_V2);

  const { code, text } = await project.apply();
  expect(text).toMatch(/Its manifest takes \d+ bytes, and lane v2 allows 1048576. Use fewer files/);
  expect([code, writes, host.contents()]).toEqual([1, [], []]);
});

function fromFiles(stack) {
  new WorkerVersion(stack, "Version", {
    worker: new ModuleWorker(stack, "Worker", { name: "app" }),
    bundle: new WorkerBundle(stack, "Bundle", { code: Code.fromDirectory(project.path("dist")) }),
    assets: { bundle: new StaticAssetBundle(stack, "Assets", { directory: project.path("public") }) },
    handlers: [Handler.FETCH, Handler.SCHEDULED, Handler.QUEUE],
  });
}

const artifactOf = (kind) => host.contents().find((each) => each.kind === kind).spec.artifact;
const manifestKey = (kind) => `manifests/${artifactOf(kind).sha256}.json`;
const blobKey = (content) => `blobs/${sha256(content)}`;

/** The keys written since the last call. */
const written = () => writes.splice(0).sort();

test("publishes under content-addressed keys that anyone can read, and only what is not there", async () => {
  await project.deploy(fromFiles, ON_V2);

  const blobs = [workerSource("one"), "<p>a</p>", "b"].map(blobKey);
  const keys = [...blobs, manifestKey("WorkerBundle"), manifestKey("StaticAssetBundle")].sort();
  expect((await bucket.keys(prefix)).sort()).toEqual(keys);
  for (const { headers } of store.requests) expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 /);
  expect(written()).toEqual(keys);

  const { url, sha256: digest } = artifactOf("WorkerBundle");
  const manifest = await (await fetch(url)).text();
  expect([url, sha256(manifest)]).toEqual([`${bucket.url}/${prefix}/manifests/${digest}.json`, digest]);
  const file = {
    path: "index.js",
    url: `${bucket.url}/${prefix}/${blobs[0]}`,
    sha256: sha256(workerSource("one")),
    mediaType: "application/javascript+module",
  };
  expect(JSON.parse(manifest)).toEqual({ entrypoint: "index.js", files: [file] });
  expect((await fetch(file.url, { method: "PUT", body: "unsigned" })).status).toBe(403);

  await project.write({ "public/a b.html": "<p>changed</p>" }).deploy(fromFiles, ON_V2);
  expect(written()).toEqual([blobKey("<p>changed</p>"), manifestKey("StaticAssetBundle")]);
  expect(await project.changes()).toEqual([]);
});

test("with the wrong key, says what the store said and what to check", async () => {
  project.env.AWS_SECRET_ACCESS_KEY = "not-the-secret";
  project.synth(fromFiles, ON_V2);

  const { code, text } = await project.apply();

  expect(code).toBe(1);
  expect(text).toMatch(
    /artifact store answered PUT \S+ with HTTP 403 \(SignatureDoesNotMatch\): The request signature/,
  );
  expect(text).toContain("AWS_SECRET_ACCESS_KEY");
  expect(text).not.toContain("not-the-secret");
  expect(await bucket.keys(prefix)).toEqual([]);
  expect(host.contents().filter(({ spec }) => spec.artifact)).toEqual([]);
});

test("publishes with the store's own keys, whatever the AWS settings are", async () => {
  Object.assign(project.env, {
    TAKOFORM_ARTIFACT_ACCESS_KEY_ID: bucket.env.AWS_ACCESS_KEY_ID,
    TAKOFORM_ARTIFACT_SECRET_ACCESS_KEY: bucket.env.AWS_SECRET_ACCESS_KEY,
    AWS_ACCESS_KEY_ID: "another-key",
    AWS_SECRET_ACCESS_KEY: "another-secret",
    AWS_SESSION_TOKEN: "another-session",
  });

  await project.deploy(fromFiles, ON_V2);

  expect(written()).toContain(manifestKey("WorkerBundle"));
  expect(JSON.stringify(store.requests.map(({ headers }) => headers))).not.toContain("another-");
});

describe("with keys at hand but no store named", () => {
  beforeEach(() => {
    delete project.env.TAKOFORM_ARTIFACT_STORE;
    delete project.env.TAKOFORM_ARTIFACT_PUBLIC_URL;
  });

  test("stops at the plan, and publishes and creates nothing", async () => {
    project.synth(fromFiles, ON_V2);

    const { code, text } = await project.apply();

    expect(code).toBe(1);
    expect(text).toMatch(/TAKOFORM_ARTIFACT_STORE.*makes your code public/);
    expect([store.requests, await bucket.keys(prefix), host.contents()]).toEqual([[], [], []]);
  });

  test("deploys a manifest that is already published", async () => {
    const source = workerSource("published");
    const base = `${bucket.url}/${prefix}`;
    const file = { path: "main.js", url: `${base}/main.js`, sha256: sha256(source) };
    const manifest = JSON.stringify(
      { entrypoint: "main.js", files: [{ ...file, mediaType: "application/javascript+module" }] },
      null,
      2,
    );
    await bucket.put(`${prefix}/main.js`, source);
    await bucket.put(`${prefix}/release.json`, manifest);
    const artifact = { url: `${base}/release.json`, sha256: sha256(manifest) };

    await project.deploy((stack) => new WorkerBundle(stack, "Bundle", { artifact }));

    expect(artifactOf("WorkerBundle")).toEqual(artifact);
    expect(project.state().Bundle.ready).toBe(true);
    expect(await project.changes()).toEqual([]);
    expect((await bucket.keys(prefix)).sort()).toEqual(["main.js", "release.json"]);
  });
});
