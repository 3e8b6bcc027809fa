const MOST_REMEMBERED = 20_000;

/** A pure function that keeps its results, since the same few keys and texts come up in reply after reply. */
export function remembering<Input, Result>(compute: (input: Input) => Result): (input: Input) => Result {
  const known = new Map<Input, Result>();
  return (input) => {
    if (known.size > MOST_REMEMBERED) known.clear();
    if (!known.has(input)) known.set(input, compute(input));
    return known.get(input) as Result;
  };
}
