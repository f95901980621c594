import { showRef } from "../../kube/object.ts";
import { podSecurityViolations, type Violation } from "../../kube/validation/pod-security.ts";
import { podTemplateOf } from "../../kube/workload.ts";
import type { Placed, Run, Setting } from "../../replay/facts.ts";
import { isRewritten } from "../../replay/presence.ts";
import { at } from "../../repo/data.ts";
import { appliedEvidence } from "../evidence.ts";
import type { Outcome, Rule } from "../rule.ts";
import { type Enforced, enforcedOn } from "./enforced-level.ts";
import { mutatingWebhookFor } from "./mutation.ts";
import { sentIn, targetOf } from "./sent.ts";
import { breachesOf } from "./violations.ts";

/** The policies that a cluster of unknown version may have. */
const POSSIBLE_MINORS = [29, 37];

export const podSecurity: Rule = {
  name: "pod-security",
  summary: "A Pod template that its namespace's enforced Pod Security level rejects",
  *checkRun(setting, run) {
    for (const placed of sentIn(run)) {
      const enforced = podTemplateOf(placed.object) && enforcedOn(run, placed);
      if (enforced) yield* findings(setting, run, placed, enforced);
    }
  },
};

function* findings(setting: Setting, run: Run, placed: Placed, enforced: Enforced): Iterable<Outcome> {
  const { object, ref } = placed;
  const target = targetOf(setting, run);
  const byVersion = (target === undefined ? POSSIBLE_MINORS : [target]).map((minor) =>
    podSecurityViolations(object, enforced.level, Math.min(minor, enforced.pinned ?? minor)),
  );
  const isAlways = ({ path }: Violation): boolean =>
    byVersion.every((all) => all.some((other) => other.path.join() === path.join()));
  // On OpenShift, a security context constraint fills in what is unset before the level is enforced.
  const violations = (byVersion.at(-1) ?? []).filter(({ isUnset }) => !isUnset || !setting.catalog.targetsOpenShift());
  for (const { violations: group, problem, help, span, key } of breachesOf(placed, violations)) {
    const webhook = group[0]?.isUnset && mutatingWebhookFor(run, "", "pods");
    const condition = [
      enforced.isUnsure && "once its namespace is labelled",
      isRewritten(placed) && "unless the step's rewriting mends it",
      webhook && `unless the webhook ${webhook} fills this in`,
      !group.some(isAlways) && "on recent versions of Kubernetes",
      at(object, "spec", "replicas") === 0 && "once it is scaled up",
    ].find(Boolean);
    const result = [ref.kind === "Pod" ? "is rejected" : "gets no Pods", condition].filter(Boolean).join(" ");
    yield {
      severity: condition ? "warning" : "error",
      message: `${showRef(ref)} ${result}: the namespace enforces the ${enforced.level} Pod Security level, and ${problem}`,
      help: help.includes("\n") ? help : `${help}, or move the workload to a namespace with a lower level`,
      span,
      related: [{ span: enforced.locate(), label: `enforces ${enforced.level}` }, ...appliedEvidence(run, placed)],
      key,
    };
  }
}
