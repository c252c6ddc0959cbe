import { X509Certificate } from "node:crypto";
import { connect } from "node:http2";
import { join } from "node:path";
import { cleanEnvironment, ROOT, start } from "../../support/programs";
import { selfSigned } from "../support/certificate";
import { until } from "../support/until";

const launch = (settings) =>
  start(process.execPath, [join(ROOT, "lib", "plugin-bundle", "main.cjs")], { env: cleanEnvironment(settings) });

/** Asks for the schema, and gives the HTTP status or else "refused". The session stays open until `hangUp`. */
function call(url, options) {
  const session = connect(url, options).on("error", () => undefined);
  const status = new Promise((resolve) => {
    session
      .request({ ":method": "POST", ":path": "/tfplugin6.Provider/GetProviderSchema" })
      .on("response", (headers) => resolve(headers[":status"]))
      .on("error", () => undefined)
      .on("close", () => resolve("refused"))
      .end(Buffer.alloc(5));
  });
  return { status, hangUp: () => session.destroy() };
}

test("the plugin answers only the holder of Terraform's key, and ends when that hangs up", async () => {
  const terraform = selfSigned();
  const plugin = launch({ PLUGIN_CLIENT_CERT: terraform.cert });
  try {
    await until(() => plugin.seen.stdout.endsWith("\n"), "the handshake");
    const [, , , address, , certificate] = plugin.seen.stdout.trim().split("|");
    const trust = { ca: new X509Certificate(Buffer.from(certificate, "base64")).toString(), servername: "localhost" };
    expect(address).toMatch(/^127\.0\.0\.1:/);

    expect(await call(`http://${address}`).status).toBe("refused");
    expect(await call(`https://${address}`, trust).status).toBe("refused");
    expect(await call(`https://${address}`, { ...trust, ...selfSigned() }).status).toBe("refused");
    const own = call(`https://${address}`, { ...trust, ...terraform });
    expect(await own.status).toBe(200);

    own.hangUp();
    expect((await plugin.done).code).toBe(1);
  } finally {
    plugin.child.kill("SIGKILL");
  }
});

test("the plugin does not listen without mutual TLS", async () => {
  expect(await launch().done).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("mutual TLS") });
});
