import { createServer, IncomingMessage, Server, ServerResponse } from "node:http";
import { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { Authority } from "./authority";
import { Engine } from "./engine";
import { forward } from "./forward";

/** Brings requests for routed hostnames from the Host's one port to workerd. */
export class Gateway {
  /** The keys are the routed hostnames. */
  routes: ReadonlyMap<string, string> = new Map();

  private readonly tunnels = new Set<Duplex>();
  /** Never listens: it parses the requests that come out of tunnels. */
  private readonly decrypted = createServer((request, response) => {
    if (!this.serve(request, response)) response.writeHead(404).end("No Worker is routed at this hostname.\n");
  });

  constructor(
    private readonly authority: Authority,
    private readonly engine: Engine,
  ) {}

  attach(server: Server): void {
    server.on("connect", (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      this.tunnel(request.url ?? "", socket, head).catch(() => socket.destroy());
    });
  }

  serve(request: IncomingMessage, response: ServerResponse): boolean {
    const scheme = request.socket instanceof TLSSocket ? "https" : "http";
    // A client that takes the Host for a plain proxy sends the whole URL.
    const target = request.url?.startsWith("/") ? `${scheme}://${request.headers.host}${request.url}` : request.url;
    const url = URL.parse(target ?? "");
    if (!url || !/^https?:$/.test(url.protocol) || !this.routes.has(url.hostname)) return false;
    void forward(request, response, url, this.engine.workerd());
    return true;
  }

  close(): void {
    for (const tunnel of this.tunnels) tunnel.destroy();
  }

  /** A tunnel always ends here: the Host connects to nothing on a client's behalf. */
  private async tunnel(authority: string, socket: Duplex, head: Buffer): Promise<void> {
    const hostname = /^(.+):443$/.exec(authority.toLowerCase())?.[1];
    if (!hostname || !this.routes.has(hostname)) {
      socket.end("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n", () => socket.destroy());
      return;
    }
    this.tunnels.add(socket.once("close", () => this.tunnels.delete(socket)));
    socket.unshift(head);
    const secureContext = await this.authority.contextFor(hostname);
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    this.decrypted.emit("connection", new TLSSocket(socket, { isServer: true, secureContext }));
  }
}
