import { guessPlural } from "../../kube/builtin.ts";
import { showRef } from "../../kube/object.ts";
import type { Step } from "../../plan/plan.ts";
import { crdSupplyOf, customResourcesOf } from "../../replay/crd-supply.ts";
import type { Run, Setting } from "../../replay/facts.ts";
import { webhookRacesOf } from "../../replay/readiness.ts";
import { expectsFailure, stepsBetween } from "../../replay/timing.ts";
import { groupBy, uniqueBy } from "../../repo/collections.ts";
import type { Repo } from "../../repo/repo.ts";
import { stepEvidence } from "../evidence.ts";
import type { Fix, Outcome, Rule } from "../rule.ts";
import { rolloutWait } from "./order/webhook.ts";
import { clusterPauses, type Pause, workloadPauses, workloadsOf } from "./sleep/workloads.ts";

export const sleepInsteadOfWait: Rule = {
  name: "sleep-instead-of-wait",
  summary: "A fixed sleep stands between two dependent steps",
  *checkRun(setting, run) {
    if (!run.plan.steps.some(({ kind }) => kind === "sleep")) return;
    const pauses = [
      ...webhookPauses(run),
      ...crdPauses(setting, run),
      ...workloadPauses(run),
      ...clusterPauses(run),
    ].filter(({ sleep }) => !sleep.retried);
    for (const pause of uniqueBy(pauses, ({ sleep }) => sleep)) yield findingFor(setting.repo, pause);
  },
};

function webhookPauses(run: Run): Pause[] {
  return webhookRacesOf(run).flatMap(({ sleeps: [sleep], server, startedBy, user }) =>
    sleep
      ? [
          {
            sleep,
            awaited: `the webhook of ${showRef(server)}`,
            earlier: startedBy,
            later: user.step,
            waits: [rolloutWait(server)],
            isWhole: workloadsOf(run, startedBy).length === 1,
          },
        ]
      : [],
  );
}

function crdPauses(setting: Setting, run: Run): Pause[] {
  const users = customResourcesOf(run).filter(({ step }) => !expectsFailure(step));
  const dependencies = uniqueBy(users, ({ ref }) => `${ref.group}/${ref.kind}`).flatMap((user) => {
    const supply = crdSupplyOf(setting, run, user);
    if (supply.state === "placed")
      return [{ user, earlier: supply.crds[0].step as Step, name: supply.crds[0].ref.name }];
    if (supply.state !== "supplier" || supply.spot.step.kind !== "apply") return [];
    return [{ user, earlier: supply.spot.step, name: `${guessPlural(user.ref.kind)}.${user.ref.group}` }];
  });
  return [...groupBy(dependencies, ({ user, earlier }) => `${earlier.id} ${user.step.id}`).values()].flatMap(
    (group): Pause[] => {
      const [{ earlier, user }] = group;
      const between = stepsBetween(run, earlier, user.step);
      // A sleep elsewhere on the way is there for some other step.
      const sleep = between
        .filter((step) => step.kind === "sleep")
        .find(({ id, after }) => after.includes(earlier.id) || user.step.after.includes(id));
      if (
        !sleep ||
        earlier.tolerated ||
        (earlier.kind === "apply" && earlier.waits) ||
        between.some((step) => step.kind === "wait" || step.retried)
      )
        return [];
      const names = group.map(({ name }) => `crd/${name}`);
      const isWhole =
        sleep.after.includes(earlier.id) &&
        workloadsOf(run, earlier).length === 0 &&
        !run.blindSpots.some(({ step }) => step === earlier);
      const waits = [`wait --for=condition=Established --timeout=60s ${names.join(" ")}`];
      return [{ sleep, awaited: `the CRD of ${user.ref.kind}`, earlier, later: user.step, waits, isWhole }];
    },
  );
}

function findingFor(repo: Repo, pause: Pause): Outcome {
  const { sleep, awaited, earlier, later, waits } = pause;
  return {
    severity: "warning",
    message: `a fixed sleep stands in for a wait for ${awaited}, so the next step fails on a slow cluster`,
    span: sleep.span,
    related: [
      stepEvidence(earlier, earlier.kind === "apply" ? "applied here" : "started here"),
      ...(later ? [stepEvidence(later, "needed here")] : []),
    ],
    help: `wait for what the next step needs:\n${waits.map((words) => `${sleep.kubectl ?? "kubectl"} ${words}`).join("\n")}`,
    key: "sleep",
    fix: fixFor(repo, pause),
  };
}

/** Only for a plain `sleep N` beside the apply that it follows: a shared function's sleep serves other callers too. */
function fixFor(repo: Repo, { sleep: { span, kubectl, calls }, earlier, waits, isWhole }: Pause): Fix | undefined {
  const [words] = waits;
  const { file, end, ...start } = span;
  if (!isWhole || waits.length > 1 || !words || !/^[\w ./=-]+$/.test(words) || !kubectl || end?.line !== start.line)
    return undefined;
  if (earlier.span.file !== file || earlier.calls.length !== calls.length) return undefined;
  const written = repo
    .text(file)
    .split("\n")
    [start.line - 1]?.slice(start.column - 1, end.column - 1);
  if (!/^sleep +[\d.]+[sm]?$/.test(written ?? "")) return undefined;
  return { title: "Wait instead of sleeping", edits: [{ file, start, end, text: `${kubectl} ${words}` }] };
}
