import { heldLayout } from "../../src/client/v2/store";
import { formOf } from "../../src/forms/catalog";
import { defaultIdentity } from "../../src/forms/identity";
import { laneOf } from "../../src/forms/lanes";
import { discover } from "./formref";
import { ok, startScript } from "./script";
import { addressOf, BASE, page, problem, resource, startV2 } from "./v2";

let host;

afterEach(() => host?.close());

test("a held manifest is, to the byte, the one that takoserver's seeding script builds", () => {
  const hex = "1".repeat(64);
  const mediaType = "application/javascript+module";
  const files = [{ path: "index.js", mediaType, size: 1, digest: `sha256:${hex}` }];

  const { folder, manifest } = heldLayout({ kind: "WorkerBundle", mainModule: "index.js", files }, "https://a.example");

  const url = `https://a.example/${folder}/files/index.js`;
  expect(manifest).toBe(
    JSON.stringify({ entrypoint: "index.js", files: [{ path: "index.js", url, sha256: hex, mediaType }] }),
  );
});

describe("a v1 support profile, whose keys are JSON pointers,", () => {
  const lane = laneOf("v1");
  const [version, bundle] = ["WorkerVersion", "WorkerBundle"].map((kind) => defaultIdentity(formOf(kind), lane));

  async function wireWith(identity, rest) {
    host = await startScript("v1");
    const profile = { apiVersion: "support.takoform.com/v1", kind: "FormSupport", formRef: identity.ref };
    const profiles = [{ ...profile, operations: ["create", "read", "delete"], ...rest }];
    host.on("GET", `${discover(host, "v1")}/support/forms`, ok({ profiles }));
    return host.client.wire(lane);
  }

  test("narrows an enum", async () => {
    const wire = await wireWith(version, { supportedEnums: { "/handlers": ["fetch"] } });

    expect(await wire.lacks(version, { handlers: ["fetch", "queue"] })).toEqual([expect.stringContaining("queue")]);
  });

  test("limits an artifact", async () => {
    const wire = await wireWith(bundle, { limits: { "/maximumBundleBytes": 10485760, "/maximumBundleFiles": 4096 } });

    expect(await wire.artifactLimits(bundle)).toEqual({ maxBytes: 10485760, maxFiles: 4096 });
  });

  test("limits the number of secrets", async () => {
    const wire = await wireWith(version, { limits: { "/requiredSensitiveVars": 0 } });

    expect(await wire.lacks(version, { requiredSensitiveVars: ["KEY"] })).toHaveLength(1);
  });
});

describe("on v2", () => {
  const queue = addressOf("AtLeastOnceQueue", "jobs");

  beforeEach(async () => (host = await startV2()));

  test("a list whose cursor expires starts again", async () => {
    const list = `${BASE}/resources?space=default&name=jobs`;
    host.on("GET", list, page([], "old"), page([resource(queue)]));
    host.on("GET", `${list}&cursor=old`, problem(409, "cursor_expired"));

    expect(await host.wire.read(queue, host.call)).toMatchObject({ uid: "r_1" });
  });

  test("dependency_conflict on a create does not advise deleting anything", async () => {
    host.on("POST", `${BASE}/resources`, problem(409, "dependency_conflict"));
    const request = await host.wire.prepareCreate({ ...queue, spec: { messageRetentionSeconds: 60 } }, host.call);

    const error = await host.wire.create(queue, request, host.call).catch((thrown) => thrown);

    expect(error.message).toContain("dependency_conflict");
    expect(error.message).not.toContain("still uses it");
  });
});
