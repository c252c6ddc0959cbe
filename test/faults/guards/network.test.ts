import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { ModuleWorker } from "../../../src";
import { startTestHost } from "../../support/host";
import { succeeds } from "../../support/programs";
import { Project } from "../../support/project";
import { startProxy } from "../../support/proxy";
import { failure } from "../../support/scenario";
import { selfSigned } from "../support/certificate";

const NETWORK_SETTINGS = /_proxy$|^NODE_EXTRA_CA_CERTS$|^SSL_CERT_FILE$/i;

let host, secure, project, tunnel, tunnelled;

beforeAll(async () => {
  const tls = selfSigned();
  host = await startTestHost();
  secure = await startProxy(host.endpoint, { tls });
  project = new Project({ ...host.env, TAKOFORM_ENDPOINT: secure.endpoint }).write({ "ca.pem": tls.cert });
  project.synth((stack) => new ModuleWorker(stack, "Worker"));
  // A forward proxy that leads only to our own server.
  tunnel = createServer().on("connect", (request, client) => {
    tunnelled.push(request);
    const server = connect(new URL(secure.endpoint).port, "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const socket of [client, server]) socket.on("error", () => undefined);
    client.pipe(server).pipe(client);
  });
  await once(tunnel.listen(0, "127.0.0.1"), "listening");
});

afterAll(async () => {
  tunnel.close();
  project.remove();
  await secure.close();
  await host.close();
});

/** Plans through the real plugin, with these network settings and no others. */
async function planWith(settings) {
  const usual = project.env;
  const plain = Object.entries(usual).filter(([name]) => !NETWORK_SETTINGS.test(name));
  project.env = { ...Object.fromEntries(plain), ...settings };
  tunnelled = [];
  secure.requests.length = 0;
  return project.tf("plan").finally(() => (project.env = usual));
}

const trusting = () => ({ NODE_EXTRA_CA_CERTS: project.path("ca.pem") });
const tunnelUrl = () => `http://127.0.0.1:${tunnel.address().port}`;

test("a Host with an unknown certificate gets no request, and the error names the settings", async () => {
  expect(await failure(planWith({}))).toContain("NODE_EXTRA_CA_CERTS or SSL_CERT_FILE");
  expect(secure.requests).toEqual([]);
});

test.each(["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"])("%s makes it trusted", async (name) => {
  await succeeds(planWith({ [name]: project.path("ca.pem") }));
  expect(secure.requests[0].headers.authorization).toBe(`Bearer ${host.token}`);
});

test("a certificate file that is missing is named", async () => {
  expect(await failure(planWith({ SSL_CERT_FILE: project.path("none.pem") }))).toMatch(/SSL_CERT_FILE .*none\.pem/);
});

test.each(["HTTPS_PROXY", "https_proxy"])("%s is used, and is not shown the token", async (name) => {
  await succeeds(planWith({ ...trusting(), [name]: tunnelUrl() }));
  expect(tunnelled[0].url).toBe(new URL(secure.endpoint).host);
  expect(JSON.stringify(tunnelled.map(({ headers }) => headers))).not.toContain(host.token);
});

test("NO_PROXY goes around the proxy", async () => {
  await succeeds(planWith({ ...trusting(), HTTPS_PROXY: tunnelUrl(), NO_PROXY: "localhost" }));
  expect(tunnelled).toEqual([]);
});

test("plain HTTP to loopback never goes through a proxy", async () => {
  await succeeds(planWith({ TAKOFORM_ENDPOINT: host.endpoint, HTTP_PROXY: tunnelUrl(), HTTPS_PROXY: tunnelUrl() }));
  expect(tunnelled).toEqual([]);
});
