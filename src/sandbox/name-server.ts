import type { Socket } from "node:dgram";

const HEADER_BYTES = 12;
const TYPE_AND_CLASS_BYTES = 4;
const IPV4_RECORD = 1;
const FLAGS = { found: 0x8180, noSuchName: 0x8183 };
/** An IPv4 record up to its address: the question's name, type A, class IN, not to be cached, four bytes. */
const RECORD_START = Buffer.from("c00c00010001000000000004", "hex");
const MOST_LOOKUPS = 1000;

/** The sandbox's DNS. By default it knows no name, so a lookup fails at once and we learn what was asked for. */
export class NameServer {
  /** The IPv4 address of a name, if it has one. */
  addressOf: (name: string) => string | undefined = () => undefined;
  private readonly lookups = new Set<string>();

  serve(socket: Socket): void {
    socket.on("message", (query, { port, address }) => {
      const reply = this.replyTo(query);
      if (reply) socket.send(reply, port, address, () => {});
    });
  }

  /** The names that were looked up since the last call. */
  newLookups(): string[] {
    const names = [...this.lookups];
    this.lookups.clear();
    return names;
  }

  private replyTo(query: Buffer): Buffer | undefined {
    const labels: string[] = [];
    let at = HEADER_BYTES;
    for (; query[at]; at += query.readUInt8(at) + 1)
      labels.push(query.toString("latin1", at + 1, at + 1 + query.readUInt8(at)));
    const end = at + 1 + TYPE_AND_CLASS_BYTES;
    if (end > query.length) return undefined;
    const name = labels.join(".").toLowerCase();
    if (this.lookups.size < MOST_LOOKUPS) this.lookups.add(name);

    const address = this.addressOf(name);
    const hasRecord = address !== undefined && query.readUInt16BE(at + 1) === IPV4_RECORD;
    const reply = Buffer.from(query.subarray(0, end)).fill(0, 6, HEADER_BYTES);
    reply.writeUInt16BE(address ? FLAGS.found : FLAGS.noSuchName, 2);
    reply.writeUInt16BE(hasRecord ? 1 : 0, 6);
    return hasRecord ? Buffer.concat([reply, RECORD_START, Buffer.from(address.split(".").map(Number))]) : reply;
  }
}
