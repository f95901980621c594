import type { Change, ObjectChange } from "../../change/change.ts";
import { type ObjectRef, showRef } from "../../kube/object.ts";
import { groupBy } from "../../repo/collections.ts";
import { counted, someOf } from "../tally.ts";
import type { Detail } from "./detail.ts";
import { bullets, code, fenced, folded, prose, table } from "./escape.ts";

const MAX_LINE = 300;
const MAX_UNFOLDED_ROWS = 6;
const ACTIONS = { added: "Added", removed: "Removed", changed: "Changed", renamed: "Renamed" } as const;

/** Removals that lose data. They stay outside the fold. */
export function riskBlocks({ objects }: Change, { rows, names }: Detail): string[] {
  const risky = objects.filter(({ risk }) => risk);
  if (risky.length === 0) return [];
  const items = risky
    .slice(0, rows)
    .map(
      ({ ref, renamedFrom, risk = "", bundles }) =>
        `${refCode(renamedFrom ?? ref)} is removed from ${someOf(bundles.map(code), names)}: ${prose(risk)}`,
    );
  const rest = risky.length - items.length;
  if (rest > 0) items.push(`${counted(rest, "other removal")} can lose data`);
  return [`[!CAUTION]\n${bullets(items)}`.replace(/^/gm, "> ")];
}

export function affectedBlocks({ bundles, entries }: Change, { rows, names }: Detail): string[] {
  const shown = bundles
    .slice(0, rows)
    .map(({ path, status, added, changed, removed }) => [code(path) + BUNDLE_NOTES[status], added, changed, removed]);
  const rest = bundles.length - shown.length;
  const overview = [
    ...(shown.length > 0 ? [table(["Overlay or bundle", "Added", "Changed", "Removed"], shown)] : []),
    ...(rest > 0 ? [`${counted(rest, "bundle")} not shown here.`] : []),
  ];
  return [
    ...(bundles.length > MAX_UNFOLDED_ROWS
      ? [folded(`Affected: ${counted(bundles.length, "bundle")}`, overview)]
      : overview),
    ...(entries.length > 0 ? [`Deploy steps changed in ${someOf(entries.map(code), names)}.`] : []),
  ];
}

const BUNDLE_NOTES = { added: " (new)", removed: " (removed)", broken: " (**does not build**)", changed: "" } as const;

export function diffBlocks({ objects, bundles }: Change, detail: Detail): string[] {
  if (objects.length === 0) return [];
  // A version bump makes the same edit to many objects, and a new overlay adds many at once.
  const alike = groupBy(objects, ({ ref: _, ...rest }) => JSON.stringify(rest));
  const groups = [...alike.values()];
  const shown = groups.slice(0, detail.objects).map((group) => groupBlock(group, bundles.length, detail));
  const rest = groups.slice(detail.objects).flat().length;
  const more = rest > 0 ? [`${counted(rest, "change")} not shown here.`] : [];
  return [folded(`Rendered diff: ${counted(objects.length, "change")}`, [...shown, ...more])];
}

function groupBlock(group: readonly [ObjectChange, ...ObjectChange[]], bundleCount: number, detail: Detail): string {
  const [{ action, renamedFrom, bundles, fields, restarts }] = group;
  const refs = group.map(({ ref }) => ref);
  const isList = fields.length === 0 && refs.length > 1;
  const names = isList ? counted(refs.length, "object") : someOf(refs.map(refCode), detail.names);
  const title = [
    `**${ACTIONS[action]}** ${renamedFrom ? `${refCode(renamedFrom)} to ` : ""}${names}`,
    bundles.length < bundleCount ? ` in ${someOf(bundles.map(code), detail.names)}` : "",
    restarts.length > 0 ? `, which restarts ${someOf(restarts.map(refCode), detail.names)}` : "",
  ].join("");
  const lines = isList
    ? refs.map((ref) => `${action === "removed" ? "-" : "+"} ${showRef(ref)}`)
    : fields.flatMap(({ path, lines }) => (path ? [`@@ ${path} @@`, ...lines] : lines));
  if (lines.length === 0) return title;
  const shown = lines
    .slice(0, detail.diffLines)
    .map((line) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line));
  const rest = lines.length - shown.length;
  return `${title}\n\n${fenced("diff", rest > 0 ? [...shown, `# ${counted(rest, "more line")}`] : shown)}`;
}

function refCode(ref: ObjectRef): string {
  return code(showRef(ref));
}
