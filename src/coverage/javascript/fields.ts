import type { FieldRead } from "../../../contracts/core/code.js";
import { nameOf } from "./hints.js";
import type { Script, Site } from "./script.js";

/** The fields that a script's functions take from their variables. */
export function fieldsReadIn(script: Script): FieldRead[] {
  return script.sites
    .flatMap((site) => readAt(site).map((read) => ({ ...read, block: site.block })))
    .filter(({ object, key }) => /^[a-z]/.test(object) && object !== "process" && key !== "length");
}

function readAt({ node, parent }: Site): Omit<FieldRead, "block">[] {
  if (node.type === "VariableDeclarator" && node.id.type === "ObjectPattern" && node.init) {
    const object = nameOf(node.init).name ?? "";
    return node.id.properties.flatMap((one) =>
      one.type === "Property" && !one.computed && one.key.type === "Identifier" ? { object, key: one.key.name } : [],
    );
  }
  if (node.type !== "MemberExpression" || node.computed || node.property.type !== "Identifier") return [];
  const isCalled = parent.type === "CallExpression" && parent.callee === node;
  const isAssigned = parent.type === "AssignmentExpression" && parent.left === node;
  return isCalled || isAssigned ? [] : [{ object: nameOf(node.object).name ?? "", key: node.property.name }];
}
