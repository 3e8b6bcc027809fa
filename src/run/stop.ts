/** Aborts when the caller's signal does, or at the time limit. Its reason completes "the run stopped, because". */
export async function withStop<Result>(
  maxSeconds: number | undefined,
  given: AbortSignal | undefined,
  work: (stop: AbortSignal) => Promise<Result>,
  spentSeconds = 0,
): Promise<Result> {
  const limit = new AbortController();
  const timer =
    maxSeconds &&
    setTimeout(
      () => limit.abort(`it reached --max-seconds ${maxSeconds}`),
      Math.max(0, maxSeconds - spentSeconds) * 1000,
    );
  try {
    return await work(given ? AbortSignal.any([given, limit.signal]) : limit.signal);
  } finally {
    clearTimeout(timer);
  }
}
