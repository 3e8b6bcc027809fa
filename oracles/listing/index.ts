export { linesOf } from "./block.js";
export { judgeListing } from "./judge.js";
export { bytesInDump, looseRows } from "./loose.js";
export type { ListingRow, ListingSource } from "./parse.js";
export { parseListing } from "./parse.js";
export type { ListingFailure, ListingFailureKind, ListingVerdict } from "./verdict.js";
