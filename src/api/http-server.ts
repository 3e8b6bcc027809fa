import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createSecureServer, type Http2SecureServer } from "node:http2";
import type { Socket } from "node:net";
import { createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { remembering } from "../../contracts/core/remembering.js";
import type { Authority } from "./authority.js";

const TLS_HANDSHAKE = 0x16;
/** A client of a protocol in which the server speaks first, such as MySQL, would wait for ever. */
const SILENCE_MS = 5000;
const REFUSED_CERTIFICATE = /ALERT_(UNKNOWN_CA|BAD_CERTIFICATE|CERTIFICATE_UNKNOWN)/;

export interface HttpListeners {
  /** `connection` is the socket that was given to `accept`. */
  request(incoming: IncomingMessage, outgoing: ServerResponse, connection: Socket): void;
  distrusted(host: string): void;
}

/** Speaks HTTP on the connections that it is given: plain, or under TLS as any host, in version 1.1 or 2. */
export class HttpServer {
  private readonly connections = new Map<string, Socket>();
  private readonly plain = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) =>
    this.heard(incoming, outgoing),
  );
  private secure?: Promise<Http2SecureServer>;

  constructor(
    private readonly listeners: HttpListeners,
    private readonly authority?: Authority,
  ) {}

  accept(socket: Socket): void {
    const ends = endsOf(socket);
    this.connections.set(ends, socket);
    socket.on("close", () => this.connections.delete(ends));
    socket.on("error", () => socket.destroy());
    socket.setNoDelay();
    socket.setTimeout(SILENCE_MS, () => socket.destroy());
    socket.once("data", async (first) => {
      socket.setTimeout(0).pause().unshift(first);
      if (first[0] === TLS_HANDSHAKE && this.authority) {
        this.secure ??= this.newSecureServer(this.authority);
        (await this.secure).emit("connection", socket);
      } else {
        this.plain.emit("connection", socket);
        socket.resume();
      }
    });
  }

  close(): void {
    for (const socket of this.connections.values()) socket.destroy();
  }

  private heard(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const connection = this.connections.get(endsOf(incoming.socket));
    if (connection) this.listeners.request(incoming, outgoing, connection);
  }

  private async newSecureServer(authority: Authority): Promise<Http2SecureServer> {
    const contextFor = remembering(
      async (host: string): Promise<SecureContext> => createSecureContext(await authority.issue(host)),
    );
    const server = createSecureServer({
      // A client that names the loopback by its address does not say which host it wants.
      ...(await authority.issue("127.0.0.1")),
      allowHTTP1: true,
      SNICallback: (host, done) => contextFor(host).then((context) => done(null, context), done),
    });
    // The two versions of HTTP have the same interface, as far as we use it.
    server.on("request", (incoming, outgoing) => this.heard(incoming as never, outgoing as never));
    server.on("tlsClientError", ({ code = "" }: NodeJS.ErrnoException, { servername }: TLSSocket) => {
      if (REFUSED_CERTIFICATE.test(code)) this.listeners.distrusted(servername || "127.0.0.1");
    });
    return server;
  }
}

function endsOf({ remoteAddress, remotePort, localAddress, localPort }: Socket): string {
  return `${remoteAddress}:${remotePort} ${localAddress}:${localPort}`;
}
