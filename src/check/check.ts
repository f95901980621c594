import type { Provenance } from "../render/bundle.ts";
import { openMemo } from "../render/memo.ts";
import { listFiles } from "../repo/files.ts";
import { analyse } from "./analyse.ts";
import { headStart } from "./head-start.ts";
import { type CheckOptions, type Project, withProject } from "./project.ts";
import type { Report } from "./report.ts";
import { scriptedPlans, survey } from "./survey.ts";

/** Checks everything in a folder. */
export function check(options: CheckOptions): Promise<Report> {
  return withProject(options, options.cache ? checkUnlessKnown : checkAll);
}

async function checkAll(project: Project): Promise<Report> {
  const scripted = await scriptedPlans(project, await headStart([project]));
  return analyse(project, await survey(project, scripted));
}

/** Most commits change nothing that a check reads. */
async function checkUnlessKnown(project: Project): Promise<Report> {
  const { repo, config, renderer, options, inputs } = project;
  const settings = [config, options.offline, options.kubernetesVersion, listFiles(repo)];
  const memo = openMemo<{ report: Report; provenance: Provenance }>(repo, renderer.cache, import.meta.url, settings);
  const known = memo.recall()?.value;
  if (known && (await renderer.hasSameTools(known.provenance))) return known.report;
  const report = await checkAll(project);
  const provenance = await renderer.provenance();
  if (provenance) memo.keep({ report, provenance }, inputs);
  return report;
}
