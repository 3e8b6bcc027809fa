import { type Finding, judged } from "../../../contracts/core/outcome.js";
import type { Catalog } from "../../../contracts/core/session.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import type { Profiles } from "../../../contracts/rea/types/profiles.js";
import { askOnce } from "../../kit/calls/ask.js";
import { tampered } from "../../kit/faults/tamper.js";
import { areEqual, catalogOf, inProfile, nameOf, offeredProfiles } from "./profiles.js";

interface Identity {
  name: string;
  catalog: Catalog;
  stated: Awaited<ReturnType<Profiles["digests"]>>;
}

export const digests = defineReaCheck({
  id: "profile.digests",
  claim: "The tools' and the combined digest tell the profiles apart, and the prompts' digest is the same in all.",
  source: upstream("src/catalogIdentity.ts"),
  needs: ["profiles", "launch"],
  counts: "pairs of profiles",
  async run(context) {
    const identities: Identity[] = [];
    for (const profile of [...(await offeredProfiles(context)), undefined]) {
      const catalog = await catalogOf(context, profile);
      const stated = await askOnce(context, context.binding.profiles.digests, await inProfile(context, profile));
      identities.push({ name: profile ? await nameOf(context, profile) : "the default", catalog, stated });
    }
    const pairs = identities.flatMap((first, index) =>
      identities.slice(index + 1).map((second) => wrongDigests(first, second)),
    );
    return judged(pairs.length, ...pairs);
  },
  controls: [tampered("constant-digest")],
});

function wrongDigests(first: Identity, second: Identity): Finding[] {
  const areSame = areEqual(first.catalog, second.catalog);
  return (["tools", "combined", "prompts"] as const).flatMap((kind) => {
    const mustBeEqual = areSame || kind === "prompts";
    if ((first.stated[kind] === second.stated[kind]) === mustBeEqual) return [];
    const message = mustBeEqual
      ? `it differs between "${first.name}" and "${second.name}", which advertise the same ${kind === "prompts" ? kind : "catalog"}`
      : `it is the same for "${first.name}" and "${second.name}", whose catalogs differ`;
    return [{ code: mustBeEqual ? "digest-differs" : "digest-unchanged", subject: `${kind} digest`, message }];
  });
}
