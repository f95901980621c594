import type { Change } from "../change/change.ts";
import { type FailOn, fails } from "../check/verdict.ts";
import { groupBy } from "../repo/collections.ts";
import type { Skip } from "../repo/span.ts";
import type { Finding, Severity } from "../rules/rule.ts";
import type { AnyReport } from "./options.ts";

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${String(count).replace(/\B(?=(?:\d{3})+$)/g, ",")} ${count === 1 ? one : many}`;
}

export function someOf(items: readonly string[], most: number): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function countOf({ findings }: AnyReport, severity: Severity): number {
  return findings.filter((finding) => finding.severity === severity).length;
}

export function shownFindings({ findings }: AnyReport, notes = false): Finding[] {
  return findings.filter(({ severity }) => notes || severity !== "note");
}

/** A failed smoke test fails the run whatever `failOn` is. */
export function hasFailed(report: AnyReport, failOn: FailOn = "error"): boolean {
  return report.smoke?.passed === false || fails(report, failOn);
}

export function fixedFindings({ fixed }: Change): Finding[] {
  return fixed.filter(({ severity }) => severity !== "note");
}

/** `2 errors and 1 warning`, with `new` before each noun against a base. Empty where there are none. */
export function problemCounts(report: AnyReport): string {
  return (["error", "warning"] as const)
    .filter((severity) => countOf(report, severity) > 0)
    .map((severity) => counted(countOf(report, severity), report.change ? `new ${severity}` : severity))
    .join(" and ");
}

/** `14 bundles and 2 entries` */
export function scopeOf({ bundles, entries }: AnyReport): string {
  const parts = [
    bundles.length > 0 && counted(bundles.length, "bundle"),
    entries.length > 0 && counted(entries.length, "entry", "entries"),
  ];
  return parts.filter(Boolean).join(" and ");
}

export function checkedNothing(report: AnyReport): boolean {
  const { findings, change, smoke } = report;
  const changes = change ? change.bundles.length + change.entries.length + change.fixed.length : 0;
  return !scopeOf(report) && findings.length + changes === 0 && !smoke?.targets.length;
}

export function whyNothing({ change, skipped }: AnyReport): string {
  if (skipped.length > 0) return "Nothing could be checked.";
  return change
    ? "Nothing to check: the change affects no bundle and no deploy step."
    : "Nothing to check: found no kustomization, and no Makefile, script, Taskfile or workflow that deploys. " +
        "Name the folder that holds them, or list folders of plain manifests under `bundles.include` in `.deploylint.yaml`.";
}

/** Skips whose reasons differ only in the names that they quote, largest group first. */
export function groupSkips(skipped: readonly Skip[]): { first: Skip; count: number }[] {
  const shapeOf = ({ reason }: Skip): string =>
    (reason.match(/`[^`]*`|\S+/g) ?? []).filter((word) => /^[a-z]+[,:;.]?$/.test(word)).join(" ");
  const groups = Array.from(groupBy(skipped, shapeOf).values(), (skips) => ({ first: skips[0], count: skips.length }));
  return groups.sort((a, b) => b.count - a.count);
}
