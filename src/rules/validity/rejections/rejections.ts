import { builtinKind, isBuiltinGroup } from "../../../kube/builtin.ts";
import type { KubeObject } from "../../../kube/object.ts";
import { loadBuiltinSchemas } from "../../../kube/schemas/schema.ts";
import type { Fault } from "../../../kube/validation/fault.ts";
import type { CustomSchema, Verdict } from "../../../kube/validation/validate.ts";
import type { Facts, Placed, Run, Setting } from "../../../replay/facts.ts";
import { once, remember } from "../../../repo/collections.ts";
import { isFields, stringAt } from "../../../repo/data.ts";
import type { Skip } from "../../../repo/span.ts";
import { isLiteral } from "../../../repo/unknown.ts";
import type { Outcome } from "../../rule.ts";
import { sentIn, targetOf } from "../sent.ts";
import { definitionsOf, schemaFor } from "./definitions.ts";
import { findingFor } from "./finding.ts";
import { type Omission, skipsFor, targetSkips } from "./skips.ts";
import { type Rejection, weigh } from "./weigh.ts";

export interface Rejections {
  findings(wanted: (fault: Fault) => boolean): Outcome[];
  skipped: readonly Skip[];
}

const known = new WeakMap<Facts, Promise<Rejections>>();

/** Validates every object that is sent, once for the rules that share the result. */
export function rejectionsOf(facts: Facts): Promise<Rejections> {
  return remember(known, facts, () => collect(facts));
}

/** A built-in object's verdict depends on no other run. */
export async function validateBuiltins(setting: Setting, run: Run): Promise<void> {
  for (const placed of sentIn(run)) {
    if (isBuiltin(run, placed) && !isFields(placed.object.sops))
      await (await loadValidator())(placed.object, targetOf(setting, run), undefined);
  }
}

async function collect(facts: Facts): Promise<Rejections> {
  if (facts.runs.every(({ placed }) => placed.length === 0)) return { findings: () => [], skipped: [] };
  const validate = await loadValidator();
  const rejections: Rejection[] = [];
  const omissions: Omission[] = [];
  for (const run of facts.runs) {
    const minor = targetOf(facts, run);
    for (const placed of sentIn(run)) {
      const { object } = placed;
      if (isFields(object.sops)) omissions.push({ placed, why: "encrypted" });
      else if (!isLiteral(object.apiVersion + object.kind)) omissions.push({ placed, why: "placeholder" });
      else {
        const { verdict, ...source } = await judge(facts, run, placed, (custom) => validate(object, minor, custom));
        // Of what a command such as `kubectl create secret` makes, only the names are the author's.
        const isSketch = placed.bundle.source.kind === "objects";
        const faults = isSketch
          ? verdict.faults.filter(({ kind }) => kind === "name")
          : [...verdict.faults, ...namelessFault(run, placed)];
        if (!isSketch) for (const why of verdict.unjudged) omissions.push({ placed, why });
        const missingFields = faults.filter(({ kind }) => kind === "missing").length;
        for (const fault of faults) {
          const weighed = weigh({ run, placed, fault, ...source }, missingFields);
          if (typeof weighed === "string") omissions.push({ placed, why: weighed });
          else if (weighed) rejections.push(weighed);
        }
      }
    }
  }
  return {
    findings: (wanted) =>
      rejections.filter(({ fault }) => wanted(fault)).map((rejection) => findingFor(facts.repo, rejection)),
    skipped: [...skipsFor(omissions), ...targetSkips(facts, await loadBuiltinSchemas())],
  };
}

/** kubectl can apply only what has a name. Where no step applies the object, it is surely meant to be created. */
function namelessFault(run: Run, { object, step }: Placed): Fault[] {
  const path = ["metadata", "generateName"];
  const isApply =
    (step.applier === "kubectl-apply" || step.applier === "server-side") && run.plan.entry.tool !== "implied";
  if (!isApply || !stringAt(object, ...path) || stringAt(object, "metadata", "name")) return [];
  return [
    {
      kind: "value",
      path,
      problem: "cannot stand in for a name in an apply",
      help: "give it a `name`, or use `kubectl create`",
    },
  ];
}

function isBuiltin(run: Run, { ref: { group, kind } }: Placed): boolean {
  // No CRD can have a group without a dot, so a built-in kind in one is a slip: `app/v1`.
  const looksBuiltin = isBuiltinGroup(group) || (!group.includes(".") && builtinKind("", kind) !== undefined);
  return looksBuiltin && run.crdsFor(group, kind).length === 0;
}

type Custom = CustomSchema | "none" | undefined;

/** Where several CRDs may be the one in force, only what all of them reject is a fault. */
async function judge(
  facts: Facts,
  run: Run,
  placed: Placed,
  validate: (custom: Custom) => Promise<Verdict>,
): Promise<{ verdict: Verdict } & Pick<Rejection, "crd">> {
  if (isBuiltin(run, placed)) return { verdict: await validate(undefined) };
  const { candidates, isDoubtful } = definitionsOf(facts, run, placed);
  const usable = candidates.flatMap((candidate) => {
    const schema = schemaFor(placed, candidate.manifest);
    return schema ? [{ ...candidate, schema }] : [];
  });
  const [first, ...others] = await Promise.all(usable.map(({ schema }) => validate(schema)));
  if (!first || !usable[0]) return { verdict: await validate("none") };
  const faults = first.faults.filter(({ path }) =>
    others.every((other) => other.faults.some((fault) => fault.path.join() === path.join())),
  );
  return {
    verdict: { ...first, faults },
    crd: { manifest: usable[0].manifest, plural: usable[0].crd.plural, isDoubtful },
  };
}

type Validate = (object: KubeObject, minor: number | undefined, custom: Custom) => Promise<Verdict>;

/** Overlays share most of their objects, and the renderer gives equal objects one identity. */
const verdicts = new WeakMap<KubeObject, Map<unknown, Map<number | undefined, Promise<Verdict>>>>();

const loadValidator = once(async (): Promise<Validate> => {
  const { validateObject } = await import("../../../kube/validation/validate.ts");
  return (object, minor, custom) => {
    const bySchema = remember(verdicts, object, () => new Map());
    const byMinor = remember(bySchema, typeof custom === "object" ? custom.schema : custom, () => new Map());
    return remember(byMinor, minor, () => validateObject(object, minor, custom));
  };
});
