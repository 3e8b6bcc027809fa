/** What the probe in one launch is to do. */
export interface Plan {
  measures?: boolean;
  /** By the path of a file of the server's, the file whose text is loaded in its place. */
  replacements?: Record<string, string>;
  /** The server's entry file, once that is known. */
  entry?: string;
  /** What was added to `NODE_OPTIONS`. */
  nodeOption: string;
}
