import { showRef } from "../../kube/object.ts";
import { podSecurityViolations } from "../../kube/validation/pod-security.ts";
import { containersOf, type PodTemplate, podTemplateOf } from "../../kube/workload.ts";
import type { Placed, Run } from "../../replay/facts.ts";
import { at, type FieldPath, fieldsAt, select } from "../../repo/data.ts";
import { appliedEvidence } from "../evidence.ts";
import type { Finding, Rule } from "../rule.ts";
import { enforcedOn } from "./enforced-level.ts";
import { sentIn, targetOf } from "./sent.ts";
import { breachesOf } from "./violations.ts";

type Advice = Pick<Finding, "span" | "key" | "help"> & { problem: string };

const CONTROL_PLANE = /^node-role\.kubernetes\.io\/(master|control-plane)$/;
const CHECKLIST = "falls short of the Kubernetes Security Checklist";

export const hardening: Rule = {
  name: "hardening",
  summary: "A workload with no limits, a weak security context, or a hard tie to control-plane nodes",
  offByDefault: true,
  *checkRun(setting, run) {
    for (const placed of sentIn(run)) {
      const template = podTemplateOf(placed.object);
      if (!template) continue;
      const advice = [
        ...securityContexts(run, placed, template, targetOf(setting, run)),
        ...limits(run, placed),
        ...pinning(placed, template),
      ];
      for (const { problem, span, key, help } of advice)
        yield {
          severity: "warning",
          message: `${showRef(placed.ref)} ${problem}`,
          help,
          span,
          key,
          related: appliedEvidence(run, placed),
        };
    }
  },
};

/** A required SCC fills in the context, or grants the privileges on purpose. What is enforced is pod-security's. */
function securityContexts(run: Run, placed: Placed, template: PodTemplate, minor = Number.POSITIVE_INFINITY): Advice[] {
  const enforced = enforcedOn(run, placed)?.level;
  if (template.annotations["openshift.io/required-scc"] || enforced === "restricted") return [];
  const violations = podSecurityViolations(placed.object, "restricted", minor).filter(
    ({ level }) => level !== enforced,
  );
  return breachesOf(placed, violations).map((breach) => ({
    ...breach,
    problem: `falls short of the restricted Pod Security Standard: ${breach.problem}`,
  }));
}

/** A LimitRange gives containers a default limit, and OpenShift asks its own components to set none. */
function limits(run: Run, { object, manifest, ref, step }: Placed): Advice[] {
  const hasDefault = run
    .ofKind("", "LimitRange")
    .some(
      (range) =>
        range.ref.namespace === ref.namespace &&
        ["default", "max"].some((key) => select(range.object, `spec.limits.*.${key}.memory`).length > 0),
    );
  if (hasDefault || step.applier === "cvo") return [];
  return containersOf(object)
    .filter(({ value }) => at(value, "resources", "limits", "memory") === undefined)
    .map(({ value, path }) => ({
      span: manifest.locate([...path, "resources", "limits"]),
      problem: `${CHECKLIST}: container \`${at(value, "name")}\` has no memory limit, so it can starve its node`,
      help: "set `resources.limits.memory`",
      key: `limits ${at(value, "name")}`,
    }));
}

function pinning({ object, manifest }: Placed, { spec, specPath }: PodTemplate): Advice[] {
  const selected = Object.keys(fieldsAt(spec, "nodeSelector")).filter((key) => CONTROL_PLANE.test(key));
  const terms = select(
    object,
    "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*",
    specPath,
  );
  const demands = terms.map(({ path }) =>
    select(object, "matchExpressions.*", path).find(
      ({ value }) =>
        CONTROL_PLANE.test(String(at(value, "key"))) && /^(In|Exists)$/.test(String(at(value, "operator"))),
    ),
  );
  // Terms are alternatives, so the tie is hard only if each of them asks for it.
  const path: FieldPath | undefined = selected[0]
    ? [...specPath, "nodeSelector", selected[0]]
    : demands.every(Boolean)
      ? demands[0]?.path
      : undefined;
  if (!path) return [];
  return [
    {
      span: manifest.locate(path, "key"),
      problem: `${CHECKLIST} on Pod placement: it must run beside the control plane, and stays Pending on a cluster that has no such nodes`,
      help: "drop the constraint, or make it `preferredDuringSchedulingIgnoredDuringExecution`",
      key: "control-plane",
    },
  ];
}
