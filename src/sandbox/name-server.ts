import type { Socket } from "node:dgram";
import { decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from "dns-packet";
import { orNothing } from "../driver/proc.js";

const NO_SUCH_NAME = 3;
const MOST_LOOKUPS = 1000;

/** The sandbox's DNS. By default it knows no name, so a lookup fails at once and we learn what was asked for. */
export class NameServer {
  /** The IPv4 address of a name, if it has one. */
  addressOf: (name: string) => string | undefined = () => undefined;
  private readonly lookups = new Set<string>();

  serve(socket: Socket): void {
    socket.on("message", (query, { port, address }) => {
      const reply = orNothing(() => this.replyTo(query));
      if (reply) socket.send(reply, port, address, () => {});
    });
  }

  /** The names that were looked up since the last call. */
  newLookups(): string[] {
    const names = [...this.lookups];
    this.lookups.clear();
    return names;
  }

  /** Throws if it is no query. */
  private replyTo(query: Buffer): Buffer | undefined {
    const { id, questions: [question] = [] } = decode(query);
    if (!question) return undefined;
    const name = question.name.toLowerCase();
    if (this.lookups.size < MOST_LOOKUPS) this.lookups.add(name);
    const address = this.addressOf(name);
    return encode({
      type: "response",
      id,
      flags: RECURSION_DESIRED | RECURSION_AVAILABLE | (address ? 0 : NO_SUCH_NAME),
      questions: [question],
      answers: address && question.type === "A" ? [{ type: "A", name: question.name, ttl: 0, data: address }] : [],
    });
  }
}
