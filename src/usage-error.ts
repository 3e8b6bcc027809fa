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

  /** A new error of the same kind, since the stack holds the message too. */
  masked(mask: (text: string) => string): UsageError {
    const Kind = this.constructor as typeof UsageError;
    return new Kind(mask(this.message), this.stderr.map(mask), this.advice.map(mask));
  }
}

/** The server, one of its services or the sandbox around them did not start. */
export class StartFailure extends UsageError {}

/** The cause is this machine, and not the server. */
export class NoSandbox extends StartFailure {}
