import { isTombstone } from "../../kube/appliers/cvo.ts";
import { annotationsOf } from "../../kube/object.ts";
import { minorOf } from "../../kube/schemas/schema.ts";
import type { Placed, Run, Setting } from "../../replay/facts.ts";

/** The objects of a run that are meant for the API server. The others only instruct a tool. */
export function sentIn(run: Run): Placed[] {
  return run.placed.filter(
    ({ object }) =>
      object.apiVersion !== "builtin" &&
      !isTombstone(object) &&
      String(annotationsOf(object)["config.kubernetes.io/local-config"] ?? false) === "false",
  );
}

/** The minor version of the run's cluster, where the flag, the configuration or the plan gives it. */
export function targetOf(setting: Setting, run: Run): number | undefined {
  return minorOf(setting.kubernetesVersion ?? run.creation?.kubernetesVersion);
}
