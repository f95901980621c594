import type { Crd } from "../../kube/crd.ts";
import { showRef, versionOf } from "../../kube/object.ts";
import type { Manifest } from "../../render/bundle.ts";
import { crdSupplyOf, customResourcesOf } from "../../replay/crd-supply.ts";
import type { Placed, Run, Setting } from "../../replay/facts.ts";
import { expectsFailure } from "../../replay/timing.ts";
import { isLiteral } from "../../repo/unknown.ts";
import { appliedEvidence } from "../evidence.ts";
import type { Outcome, Rule, Severity } from "../rule.ts";

interface Definition {
  crd: Crd;
  manifest: Manifest;
}

export const crdVersion: Rule = {
  name: "crd-version",
  summary: "The installed CRD does not serve the version that a resource uses",
  *checkRun(setting, run) {
    for (const user of customResourcesOf(run)) {
      const version = versionOf(user.object);
      if (!isLiteral(version) || expectsFailure(user.step)) continue;
      const { definitions, severity } = definitionsFor(setting, run, user);
      const last = definitions.at(-1);
      if (!last || definitions.some(({ crd }) => mayServe(crd, version))) continue;
      const isRewritten = user.bundle.source.rewrite?.kind === "opaque";
      yield notServed(run, user, last, isRewritten ? "warning" : severity);
    }
  },
};

function definitionsFor(
  setting: Setting,
  run: Run,
  user: Placed,
): { definitions: readonly Definition[]; severity: Severity } {
  const { group, kind } = user.ref;
  const supply = crdSupplyOf(setting, run, user);
  if (supply.state === "placed") return { definitions: supply.crds, severity: supply.alsoUnseen ? "warning" : "error" };
  if (supply.state === "late") return { definitions: run.crdsFor(group, kind), severity: "warning" };
  // A copy that is merely in the repository may be older than what the cluster has.
  const isUnseen = supply.state === "absent" && !run.startIsSeen;
  const mayUseCopy = isUnseen || (supply.state === "assumed" && setting.config.cluster?.crds !== undefined);
  return {
    definitions: mayUseCopy ? setting.catalog.crdsOf(group, kind) : [],
    severity: "warning",
  };
}

function mayServe({ versions }: Crd, version: string): boolean {
  return versions.length === 0 || versions.some(({ name, served }) => (served && name === version) || !isLiteral(name));
}

function notServed(run: Run, user: Placed, { crd, manifest }: Definition, severity: Severity): Outcome {
  const version = versionOf(user.object);
  const served = crd.versions.filter((item) => item.served).map(({ name }) => name);
  const index = crd.versions.findIndex(({ name }) => name === version);
  return {
    severity,
    message: `${showRef(user.ref)} uses ${version}, which ${severity === "error" ? "its CRD" : "the CRD in this repository"} does not serve, so it is rejected`,
    span: user.manifest.locate(["apiVersion"]),
    label: served.length > 0 ? `served: ${served.join(", ")}` : "no version is served",
    related: [
      index < 0
        ? { span: manifest.locate(["spec", "versions"]), label: `the CRD has no ${version}` }
        : { span: manifest.locate(["spec", "versions", index, "served"]), label: `${version} is not served` },
      ...appliedEvidence(run, user),
    ],
    help: `${served.length > 0 ? `move the resource to ${crd.group}/${served.at(-1)}, or ` : ""}serve ${version} in the CRD`,
    key: `${user.object.apiVersion}/${crd.kind}`,
  };
}
