import type { Socket } from "node:net";
import type { Child } from "../../contracts/core/process.js";
import { holdsSocket, inspect, socketAt } from "./proc.js";

/** The processes of each launch as last seen, since finding them all means reading all of /proc. */
const knownPids = new WeakMap<Child, number[]>();

/** The launch that holds the other end of a connection which we have accepted. */
export function ownerOf({ remotePort = 0, localPort = 0 }: Socket, children: Child[]): Child | undefined {
  let otherEnd: string | undefined;
  let hasLooked = false;
  const holdsIt = (pid: number): boolean => {
    // The kernel takes milliseconds to list its sockets, and any living process shows the same list.
    if (!hasLooked) otherEnd = socketAt(pid, remotePort, localPort);
    hasLooked ||= otherEnd !== undefined || inspect(pid) !== undefined;
    return otherEnd !== undefined && holdsSocket(pid, [otherEnd]);
  };
  const currentPids = (child: Child): number[] => {
    const pids = child.processTree().map(({ pid }) => pid);
    knownPids.set(child, pids);
    return pids;
  };
  return (
    children.find((child) => knownPids.get(child)?.some(holdsIt)) ??
    children.findLast((child) => (!hasLooked || otherEnd) && currentPids(child).some(holdsIt))
  );
}
