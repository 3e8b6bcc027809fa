import type { Socket } from "node:net";
import type { Child } from "../../contracts/core/process.js";
import { holdsSocket, socketAt } from "./proc.js";

/** The processes of each launch as last seen, since finding them all means reading all of /proc. */
const knownPids = new WeakMap<Child, number[]>();

/** The launch that holds the other end of a connection which we have accepted. */
export function ownerOf({ remotePort = 0, localPort = 0 }: Socket, children: Child[]): Child | undefined {
  let otherEnd: string | undefined;
  const holdsIt = (pid: number): boolean => {
    otherEnd ??= socketAt(pid, remotePort, localPort);
    return otherEnd !== undefined && holdsSocket(pid, [otherEnd]);
  };
  const currentPids = (child: Child): number[] => {
    const pids = child.processTree().map(({ pid }) => pid);
    knownPids.set(child, pids);
    return pids;
  };
  return (
    children.find((child) => knownPids.get(child)?.some(holdsIt)) ??
    children.findLast((child) => currentPids(child).some(holdsIt))
  );
}
