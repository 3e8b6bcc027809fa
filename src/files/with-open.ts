import { closeSync, type OpenMode, openSync } from "node:fs";

export function withOpen<Result>(path: string, flags: OpenMode, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
