import { type Command, Option } from "commander";
import type { Report } from "../../check/report.ts";
import { FAIL_ON, type FailOn, fails } from "../../check/verdict.ts";
import { openRepo, type Repo } from "../../repo/repo.ts";
import { placeOf } from "../../repo/span.ts";
import { FORMATS, type Format, formatReport } from "../../report/format.ts";
import { printableLine, withoutCommands } from "../../report/printable.ts";
import {
  addProjectOptions,
  checkOptions,
  formatOption,
  kubernetesVersionOption,
  type ProjectFlags,
} from "../options.ts";
import { print, wantsColor, withProgress } from "../terminal.ts";

interface CheckFlags extends ProjectFlags {
  base?: string;
  format: Format;
  failOn: FailOn;
  notes?: boolean;
  fix?: boolean;
}

export function addCheckCommand(program: Command): void {
  const command = program
    .command("check")
    .description("render the bundles, replay the deploy steps and report what breaks")
    .argument("[dir]", "the folder to check", ".")
    .option("--base <ref>", "report only what the change since this git revision introduces")
    .addOption(formatOption(FORMATS))
    .addOption(
      new Option("--fail-on <level>", "the lowest severity that exits with 1").choices(FAIL_ON).default("error"),
    )
    .option("--notes", "show notes too")
    .option("--fix", "apply the safe fixes, then report what is left")
    .addOption(kubernetesVersionOption());
  addProjectOptions(command).action(runCheck);
}

async function runCheck(dir: string, flags: CheckFlags): Promise<void> {
  const { base, failOn } = flags;
  const run = (workTree: Repo): Promise<Report> =>
    withProgress(async (onProgress) => {
      const options = { ...checkOptions(dir, flags, onProgress), workTree };
      if (base === undefined) return (await import("../../check/check.ts")).check(options);
      return (await import("../../change/check-change.ts")).checkChange({ ...options, base });
    });
  let repo = openRepo(dir);
  let report = await run(repo);
  if (flags.fix && (await fix(repo, report))) {
    repo = openRepo(dir);
    report = await run(repo);
  }
  process.exitCode = fails(report, failOn) ? 1 : 0;
  print(
    await formatReport(report, flags.format, {
      repo,
      color: wantsColor(),
      notes: flags.notes === true,
      failOn,
    }),
  );
}

/** Says on standard error what it did. True if a file changed. */
async function fix(repo: Repo, { findings }: Report): Promise<boolean> {
  const { applyFixes } = await import("../../fix/apply.ts");
  const { applied, left, files } = applyFixes(repo, findings);
  const lines = [
    ...applied.map(({ rule, span, fix }) => `fixed ${rule} at ${placeOf(span)}: ${fix?.title}`),
    ...left.map(({ finding, reason }) => `did not fix ${finding.rule} at ${placeOf(finding.span)}: ${reason}`),
  ];
  process.stderr.write(`${withoutCommands(lines.map(printableLine).join("\n")) || "no finding has a safe fix"}\n`);
  return files.length > 0;
}
