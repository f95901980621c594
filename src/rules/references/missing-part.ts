import type { Need } from "../../kube/needs.ts";
import { annotationsOf, dataOf, type KubeObject, labelsOf, showRef } from "../../kube/object.ts";
import { keysMadeBy } from "../../replay/controller-made.ts";
import type { Placed, Run } from "../../replay/facts.ts";
import { controllersThatCan } from "../../replay/permissions.ts";
import { isRewritten } from "../../replay/presence.ts";
import { at, listAt } from "../../repo/data.ts";
import { didYouMean } from "../../repo/suggest.ts";
import { isLiteral } from "../../repo/unknown.ts";
import type { Outcome } from "../rule.ts";

/** Keys that a ConfigMap, a Secret or the maker of one lacks, and ports that a Service lacks. */
export function missingParts(run: Run, user: Placed, need: Need, providers: readonly Placed[]): Outcome[] {
  const provider = providers.at(-1);
  if (!provider || !need.parts?.length || providers.some((item) => !isWhole(run, user, item))) return [];
  const isPort = provider.ref.kind === "Service";
  const lists = providers.map(({ object }) => (isPort ? portsOf(object) : keysOf(object)));
  const present = lists.flatMap((list) => list ?? []);
  if (lists.includes(undefined) || present.length === 0 || !present.every(isLiteral)) return [];
  return need.parts
    .filter(({ name }) => isLiteral(String(name)) && !present.includes(String(name)))
    .map(({ name, path }) => {
      const meant = didYouMean(String(name), present);
      const what = isPort ? "port" : "key";
      return {
        severity: "warning",
        message: `${showRef(user.ref)} refers to ${what} \`${name}\` of ${showRef(provider.ref)}, which has no such ${what}, so ${isPort ? "requests do not reach it" : "its Pods cannot start"}`,
        span: user.manifest.locate(path),
        related: [
          {
            span: provider.manifest.locate(["metadata", "name"], "key"),
            label: `its ${what}s are ${present.slice(0, 8).join(", ")}`,
          },
        ],
        help: meant && !isPort ? `did you mean \`${meant}\`?` : `use one of its ${what}s, or add this one`,
        key: `${provider.ref.kind} ${what} ${name}`,
      };
    });
}

function keysOf(config: KubeObject): string[] | undefined {
  if (config.apiVersion !== "v1") return keysMadeBy(config);
  return Object.keys(dataOf(config));
}

function portsOf(service: KubeObject): string[] {
  if (at(service, "spec", "type") === "ExternalName") return [];
  return listAt(service, "spec", "ports").flatMap((port) =>
    [at(port, "port"), at(port, "name")].filter(Boolean).map(String),
  );
}

/** Whether what was rendered is all that the object will hold. */
function isWhole(run: Run, user: Placed, provider: Placed): boolean {
  const { object, ref, bundle } = provider;
  const marks = Object.keys({ ...labelsOf(object), ...annotationsOf(object) });
  const isFilledLater =
    object.type === "kubernetes.io/service-account-token" ||
    marks.some((name) => /inject|secret-generator|replicat|reflect|sealedsecrets/.test(name)) ||
    run.steps.some(
      (step) => step.kind === "edit" && step.targets.some(({ kind, name }) => kind === ref.kind && name === ref.name),
    ) ||
    (ref.kind === "Secret" &&
      controllersThatCan(run, "update", "", "secrets").some(
        ({ workload }) => workload.object !== user.object && workload.bundle === bundle,
      ));
  return !isFilledLater && !isRewritten(provider) && !provider.manifest.keysUnknown;
}
