import { createServer } from "node:http";
import { HostClient } from "../../src/client/host-client";
import { resolveSettings } from "../../src/client/settings";
import { signerFor } from "../../src/client/v2/store";
import { laneOf } from "../../src/forms/lanes";
import { startV2 } from "./v2";

const AWS = {
  AWS_ACCESS_KEY_ID: "aws-id",
  AWS_SECRET_ACCESS_KEY: "aws-secret",
  AWS_SESSION_TOKEN: "aws-session",
  AWS_REGION: "eu-west-1",
};
const OWN = { TAKOFORM_ARTIFACT_ACCESS_KEY_ID: "own-id", TAKOFORM_ARTIFACT_SECRET_ACCESS_KEY: "own/secret" };

describe("a signature", () => {
  const OTHER = "https://s3.example.com/bucket";
  const R2 = "https://account.r2.cloudflarestorage.com/bucket";
  const REGION = { TAKOFORM_ARTIFACT_REGION: "mars-1" };

  /** The key, region and session token that a request would carry. Nothing is sent. */
  async function signed(artifactStore, environment) {
    const { store } = resolveSettings({ endpoint: "https://host.example", artifactStore }, environment);
    const { headers } = await signerFor(store, new URL(`${store.url}/key`), "PUT", "0").sign();
    const [, key, region] = /Credential=([^/]+)\/\d+\/([^/]+)\//.exec(headers.get("authorization"));
    return [key, region, headers.get("x-amz-security-token")];
  }

  test.each([
    ["takes the AWS settings by default", OTHER, AWS, ["aws-id", "eu-west-1", "aws-session"]],
    ["takes none of them beside the store's keys", OTHER, { ...AWS, ...OWN }, ["own-id", "us-east-1", null]],
    [
      "takes the store's session token",
      OTHER,
      { ...AWS, ...OWN, TAKOFORM_ARTIFACT_SESSION_TOKEN: "own" },
      ["own-id", "us-east-1", "own"],
    ],
    ["takes the store's region with the AWS keys", OTHER, { ...AWS, ...REGION }, ["aws-id", "mars-1", "aws-session"]],
    [
      "takes the region in an AWS address",
      "https://b.s3.ap-south-1.amazonaws.com",
      { ...AWS, ...OWN },
      ["own-id", "ap-south-1", null],
    ],
    ["takes auto on R2", R2, AWS, ["aws-id", "auto", "aws-session"]],
    ["takes auto in an R2 jurisdiction", R2.replace(".r2", ".eu.r2"), AWS, ["aws-id", "auto", "aws-session"]],
    ["takes the store's region even on R2", R2, { ...OWN, ...REGION }, ["own-id", "mars-1", null]],
  ])("%s", async (_, url, environment, expected) => {
    expect(await signed(url, environment)).toEqual(expected);
  });

  test.each([...Object.keys(OWN), "TAKOFORM_ARTIFACT_SESSION_TOKEN"])(
    "is refused with %s alone beside the AWS keys",
    async (name) => {
      await expect(signed(OTHER, { ...AWS, [name]: "half" })).rejects.toThrow(
        /TAKOFORM_ARTIFACT_SECRET_ACCESS_KEY. Set both/,
      );
    },
  );

  test("is refused for a key with a line break, which is not shown", async () => {
    const { message } = await signed(OTHER, { ...AWS, AWS_SESSION_TOKEN: "first\nsecond" }).catch((error) => error);

    expect(message).toMatch(/AWS_SESSION_TOKEN holds a line break/);
    expect(message).not.toContain("first");
  });
});

describe("a store's refusal", () => {
  const xml = (code, message) =>
    `<?xml version="1.0"?>\n<Error><Code>${code}</Code><Message>${message}</Message><Key>own-id</Key></Error>`;

  test.each([
    [
      400,
      xml("InvalidRegionName", "The region is wrong;\n expecting 'auto'"),
      "400 (InvalidRegionName): The region is wrong; expecting 'auto'",
    ],
    [
      403,
      xml("InvalidAccessKeyId", "No own-id, own/secret or own%2Fsecret"),
      "403 (InvalidAccessKeyId): No (hidden), (hidden) or (hidden)",
    ],
    [301, "<html><title>Moved</title><body>Elsewhere</body></html>", "301: Moved"],
    [401, "Unauthorized: own-id\n", "401: Unauthorized: (hidden)"],
    [404, "", "404."],
  ])("with HTTP %i says what the store answered", async (status, body, said) => {
    const store = createServer((request, response) =>
      request.resume().on("end", () => response.writeHead(status).end(body)),
    );
    await new Promise((resolve) => store.listen(0, "127.0.0.1", resolve));
    const host = await startV2();
    const artifactStore = `http://127.0.0.1:${store.address().port}/bucket`;
    const client = new HostClient(resolveSettings({ endpoint: host.origin, artifactStore }, OWN));
    try {
      const { upload } = client.wire(laneOf("v2")).locate({ kind: "StaticAssetBundle", files: [] });
      const { message } = await upload({ signal: client.signal }).catch((error) => error);

      const [cause, repair] = message.split("\n");
      expect(cause.replace(/ http\S+/, "")).toBe(`The artifact store answered PUT with HTTP ${said}`);
      expect(repair).toMatch(/TAKOFORM_ARTIFACT_ACCESS_KEY_ID .* signed for region us-east-1/);
    } finally {
      await Promise.all([client.stop(), host.close()]);
      store.close();
    }
  });
});
