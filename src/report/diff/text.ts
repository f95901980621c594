import pc from "picocolors";
import type { BundleChange, ObjectChange } from "../../change/change.ts";
import type { Diff } from "../../change/diff.ts";
import { showRef } from "../../kube/object.ts";
import { placeOf } from "../../repo/span.ts";
import { printableLine, withoutCommands } from "../printable.ts";
import { someOf } from "../tally.ts";
import { totalsOf } from "./totals.ts";

type Colors = ReturnType<typeof pc.createColors>;

const ACTION_COLOR = { added: "green", removed: "red", changed: "yellow", renamed: "cyan" } as const;
const STATUS_NOTES = { added: ["new"], removed: ["gone"], broken: ["does not build"], changed: [] } as const;
const MAX_NAMED = 4;

export function diffText(diff: Diff, color: boolean): string {
  const { objects, bundles, entries, skipped } = diff;
  const colors = pc.createColors(color);
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [colors.bold(heading), ...lines.map((line) => `  ${printableLine(line)}`)] : [];
  const blocks = [
    ...objects.map((object) => objectLines(object, bundles.length > 1, colors)),
    section("Bundles:", bundleLines(bundles)),
    section("Deploy steps changed in:", entries),
    section(
      "Not compared:",
      skipped.map(({ span, reason }) => `${placeOf(span)}  ${reason}`),
    ),
    [colors.bold(totalsOf(diff))],
  ];
  // Objects with nothing under their heading form a list.
  const text = blocks
    .filter((lines) => lines.length > 0)
    .map((lines, index, all) => lines.join("\n") + (lines.length === 1 && all[index + 1]?.length === 1 ? "" : "\n"));
  return withoutCommands(text.join("\n"));
}

function objectLines(object: ObjectChange, nameBundles: boolean, colors: Colors): string[] {
  const { action, ref, renamedFrom, bundles, fields, restarts, risk } = object;
  const title = printableLine(`${renamedFrom ? `${showRef(renamedFrom)} to ` : ""}${showRef(ref)}`);
  const tints: Record<string, (line: string) => string> = { "+": colors.green, "-": colors.red };
  return [
    colors.bold(`${colors[ACTION_COLOR[action]](action)} ${title}`) +
      (nameBundles ? colors.dim(`  in ${listed(bundles)}`) : ""),
    ...(risk ? [colors.bold(colors.red(`  caution: ${printableLine(risk)}`))] : []),
    ...(restarts.length > 0 ? [`  restarts ${listed(restarts.map(showRef))}`] : []),
    ...fields.flatMap(({ path, lines }) => [
      `  ${colors.cyan(printableLine(path))}`,
      ...lines.map((line) => `    ${(tints[line.charAt(0)] ?? colors.dim)(printableLine(line))}`),
    ]),
  ];
}

function bundleLines(bundles: readonly BundleChange[]): string[] {
  const width = Math.min(
    60,
    bundles.reduce((widest, { path }) => Math.max(widest, path.length), 0),
  );
  return bundles.map(({ path, status, added, changed, removed }) => {
    const counts = Object.entries({ added, changed, removed }).filter(([, count]) => count > 0);
    const notes = [...STATUS_NOTES[status], ...counts.map(([action, count]) => `${count} ${action}`)];
    return `${path.padEnd(width)}  ${notes.join(", ") || "builds again"}`;
  });
}

function listed(names: readonly string[]): string {
  return printableLine(someOf(names, MAX_NAMED));
}
