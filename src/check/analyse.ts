import type { Facts, Run } from "../replay/facts.ts";
import { replay } from "../replay/replay.ts";
import { uniqueBy } from "../repo/collections.ts";
import { compareText, type Skip } from "../repo/span.ts";
import { RULES } from "../rules/index.ts";
import type { Outcome, Rule } from "../rules/rule.ts";
import { finish, isEnabled, type NamedOutcome } from "./findings.ts";
import type { Project } from "./project.ts";
import type { Report } from "./report.ts";
import type { Survey } from "./survey.ts";

/** Renders what these plans apply, replays them and runs the rules. */
export async function analyse(project: Project, { plans, skipped }: Survey): Promise<Report> {
  const rules = RULES.filter((rule) => isEnabled(project.config, rule));
  const byRun = new Map<Run, NamedOutcome[]>();
  const facts = await replay(project, plans, async (setting, run) => {
    for (const rule of rules) await rule.prepare?.(setting, run);
    byRun.set(
      run,
      rules.flatMap((rule) => Array.from(rule.checkRun?.(setting, run) ?? [], (outcome) => named(rule, outcome))),
    );
  });
  project.options.onProgress?.("Running the rules");
  const outcomes = [...skipped, ...notAnalysed(facts), ...facts.runs.flatMap((run) => byRun.get(run) ?? [])];
  for (const rule of rules) for await (const outcome of rule.check?.(facts) ?? []) outcomes.push(named(rule, outcome));
  const bundles = facts.bundles.flatMap(({ path, manifests, failure }) =>
    path === undefined || failure ? [] : [{ path, objects: manifests.length }],
  );
  return {
    ...finish(project, outcomes),
    bundles: uniqueBy(bundles, ({ path }) => path).sort((a, b) => compareText(a.path, b.path)),
    entries: plans.filter(({ entry }) => entry.tool !== "implied").map(({ entry }) => entry.name),
  };
}

function named({ name }: Rule, outcome: Outcome): NamedOutcome {
  return "reason" in outcome ? outcome : { rule: name, ...outcome };
}

function notAnalysed({ repo, plans, runs }: Facts): Skip[] {
  // A file that is not there has no line to show, so its step stands for it.
  const gaps = runs
    .flatMap(({ applies }) => applies)
    .flatMap(({ step, bundle }) =>
      bundle.gaps.map((gap) => (repo.kindOf(gap.span.file) === "file" ? gap : { ...gap, span: step.span })),
    );
  return [
    ...plans.flatMap(({ skipped }) => skipped),
    ...plans.flatMap(({ steps }) => steps.filter((step) => step.kind === "unknown")),
    ...gaps,
  ].map(({ span, reason }) => ({ span, reason }));
}
