/** RFC 6570, for variables whose values are strings. */

const EXPRESSION = /\{([+#./;?&]?)([^{}]*)\}/g;
/** The RFC has no hyphen in a name, but the SDKs take one. */
const VARIABLE = /^([\w.%-]+)(?:\*|:([1-9]\d{0,3}))?$/;
const SEPARATORS: Record<string, string> = { ".": ".", "/": "/", ";": ";", "?": "&", "&": "&" };

export interface Variable {
  name: string;
  /** It is part of the query, so the URI is whole without it. */
  isOptional: boolean;
  /** Its value may hold slashes. */
  isPath: boolean;
}

/** Undefined if the text is no template. */
export function variablesOf(template: string): Variable[] | undefined {
  if (/[{}]/.test(template.replace(EXPRESSION, ""))) return undefined;
  const variables = [...template.matchAll(EXPRESSION)].flatMap(([, operator = "", list = ""]) =>
    list.split(",").map((one) => ({
      name: VARIABLE.exec(one.trim())?.[1] ?? "",
      isOptional: operator === "?" || operator === "&",
      isPath: operator === "+",
    })),
  );
  return variables.every(({ name }) => name) ? variables : undefined;
}

export function expand(template: string, values: Record<string, string>): string {
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const parts = list.split(",").flatMap((one) => {
      const [, name = "", length] = VARIABLE.exec(one.trim()) ?? [];
      if (!Object.hasOwn(values, name)) return [];
      // Going through bytes mends a lone surrogate, on which the encoders throw.
      const value = [...Buffer.from(values[name] ?? "").toString()]
        .slice(0, length ? Number(length) : undefined)
        .join("");
      const encoded = operator === "+" || operator === "#" ? encodeURI(value) : encodeURIComponent(value);
      return /[;?&]/.test(operator) ? `${name}=${encoded}` : encoded;
    });
    return parts.length === 0 ? "" : operator.replace("+", "") + parts.join(SEPARATORS[operator] ?? ",");
  });
}

/** Whether a URI could be an expansion of the template. It errs towards yes. */
export function fitsTemplate(uri: string, template: string): boolean {
  const [first = "", ...literals] = template.split(/\{[^{}]*\}/);
  if (literals.length === 0) return uri === first;
  let rest = uri.startsWith(first) ? uri.slice(first.length) : undefined;
  const last = literals.pop() ?? "";
  for (const literal of literals)
    rest = rest?.includes(literal) ? rest.slice(rest.indexOf(literal) + literal.length) : undefined;
  return rest?.endsWith(last) ?? false;
}
