/** Why there is no verdict: the user sees the message alone, and the exit code is 2. */
export class UsageError extends Error {
  constructor(
    message: string,
    /** The server's last lines of stderr, if it had started. */
    readonly stderr: string[] = [],
    /** Lines that say what to do about it. */
    readonly advice: string[] = [],
  ) {
    super(message);
  }
}

/** The server, one of its services or the sandbox around them did not start. */
export class StartFailure extends UsageError {}
