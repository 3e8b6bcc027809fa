// Runs inside the run's user and network namespaces, and opens sockets there for the gate.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer } from "node:net";

export type HolderRequest =
  { want: "tcp-listener" | "udp-listener" | "connection"; host: string; port: number } | { want: "nothing" };

export interface HolderReply {
  id: number;
  error?: { code?: string; message: string };
}

async function answer({ id, ...request }: HolderRequest & { id: number }): Promise<void> {
  if (request.want === "nothing") {
    process.send?.({ id });
  } else if (request.want === "connection") {
    // Paused, it leaves all that arrives for the gate to read.
    const socket = connect(request).pause();
    await once(socket, "connect");
    process.send?.({ id }, socket);
  } else {
    const { want, port, host } = request;
    const listener =
      want === "udp-listener" ? createSocket("udp4").bind(port, host) : createServer().listen(port, host);
    await once(listener, "listening");
    // The gate has its own copy by then.
    process.send?.({ id }, listener, () => listener.close());
  }
}

process.on("disconnect", () => process.exit());
process.on("message", (request: HolderRequest & { id: number }) =>
  answer(request).catch(({ code, message }) => process.send?.({ id: request.id, error: { code, message } })),
);
