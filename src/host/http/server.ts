import { once } from "node:events";
import { createServer, RequestListener, Server } from "node:http";
import { AddressInfo, Socket } from "node:net";

const LOOPBACK = "127.0.0.1";
/** Longer than clients keep an idle connection, so that the server never closes one that a client is about to reuse. */
const KEEP_ALIVE_MS = 120_000;

export interface Listener {
  readonly server: Server;
  readonly port: number;
  readonly origin: string;
  /** Stops listening and ends every connection, tunnels included. */
  close(): Promise<void>;
}

export async function listenOnLoopback(port: number, handle: RequestListener): Promise<Listener> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handle);
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  await once(server.listen(port, LOOPBACK), "listening").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE" ? new Error(`Port ${port} is in use. Choose another, or 0 for any.`) : error;
  });
  const bound = (server.address() as AddressInfo).port;
  return {
    server,
    port: bound,
    origin: `http://${LOOPBACK}:${bound}`,
    async close() {
      const closed = once(server.close(), "close");
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
