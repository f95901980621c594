import { annotationsOf, dataOf, type KubeObject, nameOf, showRef } from "../../kube/object.ts";
import { containersOf, isLongRunning, podTemplateOf } from "../../kube/workload.ts";
import type { Generator } from "../../render/bundle.ts";
import { type ConfigUse, configUsesOf, restartAfter } from "../../replay/config-uses.ts";
import type { Placed, Run } from "../../replay/facts.ts";
import { uniqueBy } from "../../repo/collections.ts";
import { at, stringAt } from "../../repo/data.ts";
import type { Outcome, Related, Rule } from "../rule.ts";

/** A long-running workload that keeps its old settings when this config is edited. */
export interface StaleConfigUse extends ConfigUse {
  config: Placed;
}

export const unhashedConfig: Rule = {
  name: "unhashed-config",
  summary: "A workload's config has a fixed name, so an edit to it never rolls out",
  *check({ runs }) {
    const uses = runs.flatMap(staleConfigUses);
    for (const use of uniqueBy(uses, ({ config }) => config.manifest)) {
      const { generator } = use.config.manifest;
      yield generator ? hashTurnedOff(use, generator) : plainObject(use);
    }
  },
};

export function staleConfigUses(run: Run): StaleConfigUse[] {
  return configUsesOf(run).all.flatMap((use) => {
    const { workload, need, ref } = use;
    if (!isLongRunning(workload.object) || (need.use !== "env" && need.use !== "volume")) return [];
    const config = run.find(ref).findLast(({ step }) => run.order(step, workload.step) !== "exclusive");
    if (!config || config.manifest.generator?.hash === "added" || config.bundle.source.kind === "objects") return [];
    return isEditable(config.object) && !reloads(use, config) && !restartAfter(run, config, workload)
      ? [{ ...use, config }]
      : [];
  });
}

/** An empty object is one that a controller fills, and an immutable one has to be renamed anyway. */
function isEditable(config: KubeObject): boolean {
  const values = Object.values(dataOf(config));
  return values.some(Boolean) && config.immutable !== true && config.type !== "kubernetes.io/service-account-token";
}

function reloads({ workload: { object }, need }: ConfigUse, config: Placed): boolean {
  const templateAnnotations = podTemplateOf(object)?.annotations ?? {};
  const annotations = Object.entries({ ...templateAnnotations, ...annotationsOf(object) });
  const reloaderCovers = ([name, value]: [string, unknown]): boolean => {
    if (name === "wave.pusher.com/update-on-config-change") return String(value) === "true";
    const [, scope, action] =
      /^(?:(configmap|secret)\.)?reloader\.stakater\.com\/(auto|search|reload)$/.exec(name) ?? [];
    if (!action || (scope && scope !== config.ref.kind.toLowerCase())) return false;
    if (action === "reload")
      return String(value)
        .split(",")
        .some((item) => item.trim() === nameOf(config.object) || /[*+[(]/.test(item));
    return (
      String(value) === "true" && (action === "auto" || "reloader.stakater.com/match" in annotationsOf(config.object))
    );
  };
  // The kubelet updates mounted files, which is all that a reloading sidecar needs.
  const hasSidecar = containersOf(object).some(({ value }) =>
    /reload/i.test(`${stringAt(value, "name")} ${at(value, "image")}`),
  );
  return (
    annotations.some(reloaderCovers) ||
    Object.keys(templateAnnotations).some((name) => /checksum|hash|digest|sha(?:1|256|sum)/i.test(name)) ||
    "kapp.k14s.io/versioned" in annotationsOf(config.object) ||
    (need.use === "volume" && hasSidecar)
  );
}

function hashTurnedOff(use: StaleConfigUse, generator: Generator): Outcome {
  const isLost = generator.hash === "lost";
  return {
    ...described(use),
    severity: "warning",
    span: generator.locateCause(),
    label: isLost
      ? "the object that this builds on is not generated, so kustomize adds no hash"
      : "the name stays the same whatever the content",
    help: isLost
      ? `make the base ${use.ref.kind} with a generator too, so that kustomize hashes its name`
      : "remove `disableNameSuffixHash`; where the name must stay fixed, annotate the workload for Reloader",
    key: generator.hash,
  };
}

function plainObject(use: StaleConfigUse): Outcome {
  const generatorName = use.ref.kind === "Secret" ? "secretGenerator" : "configMapGenerator";
  return {
    ...described(use),
    severity: "note",
    span: use.config.manifest.locate(["metadata", "name"], "key"),
    help: `make it with a kustomize \`${generatorName}\`, or give the Pod template a checksum or Reloader annotation`,
    key: use.ref.kind,
  };
}

function described({ config, workload, need }: StaleConfigUse): { message: string; related: Related[] } {
  return {
    message: `${showRef(config.ref)} has a fixed name, so editing it will not restart ${showRef(workload.ref)}`,
    related: [
      {
        span: workload.manifest.locate(need.path),
        label: need.use === "env" ? "read once, when a Pod starts" : "mounted here",
      },
    ],
  };
}
