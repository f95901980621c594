import { posix } from "node:path";
import { addressesIn } from "../../replay/catalog/addresses.ts";
import { catalogOf, commentedFoldersIn } from "../../replay/catalog/catalog.ts";
import { groupsDefinedIn } from "../../replay/catalog/crds.ts";
import { mentionIndex, mentionsIn } from "../../replay/catalog/mentions.ts";
import { deployTexts, type FileText, isCatalogFile } from "../../replay/catalog/texts.ts";
import type { Catalog } from "../../replay/facts.ts";
import { groupBy, remember } from "../../repo/collections.ts";
import { textOrNothing } from "../../repo/repo.ts";
import { inOnlyOne } from "../pairing.ts";
import { type PlanPair, plansOf } from "../plans.ts";
import type { Side, Sides } from "../sides.ts";
import { mayHold } from "./reading.ts";

/** Tells whether a text may lead to a question that the Catalog answers differently after the change. */
export interface CatalogChange {
  asks(text: string): boolean;
  /** A chart may lead to one, though none of its files does. */
  chartsMay: boolean;
}

export function askersOfCatalog(sides: Sides, pairs: readonly PlanPair[]): PlanPair[] {
  const toggled = toggledFolders(sides);
  return [
    ...pairs.filter((pair) => plansOf(pair).some(({ entry }) => toggled.includes(entry.name))),
    ...catalogChanges(sides).flatMap(({ asks, chartsMay }) => pairs.filter(mayHold(sides, asks, { chartsMay }))),
  ];
}

/** The folders that a kustomization lists in a comment on one side only. */
export function toggledFolders(sides: Sides): string[] {
  const on = (side: Side): string[] => changedTexts(sides, side).flatMap(commentedFoldersIn);
  return inOnlyOne(on("base"), on("head"));
}

function changedTexts(sides: Sides, side: Side): FileText[] {
  return [...sides.changed]
    .filter((path) => isCatalogFile(path) || path.endsWith(".json"))
    .map((path) => ({ path, text: textOrNothing(sides[side].repo, path) }));
}

export function catalogChanges(sides: Sides): CatalogChange[] {
  const texts = { base: changedTexts(sides, "base"), head: changedTexts(sides, "head") };
  const differing = (read: (file: FileText) => readonly string[]): string[] =>
    inOnlyOne(texts.base.flatMap(read), texts.head.flatMap(read));
  const answersDiffer = (ask: (catalog: Catalog) => unknown): boolean =>
    ask(catalogOf(sides.base.repo, sides.base.config)) !== ask(catalogOf(sides.head.repo, sides.head.config));

  const openShiftLines = differing(({ text }) => text.split("\n").filter((line) => /openshift|\boc /.test(line)));
  if (openShiftLines.length > 0 && answersDiffer((catalog) => catalog.targetsOpenShift()))
    return [{ asks: () => true, chartsMay: true }];

  // What an address supplies depends on the file that names it.
  const addresses = differing((file) => addressesIn(file).map((address) => `${file.path} ${address}`));
  const suppliersDiffer = addresses.length > 0 || texts.head.some(({ path }) => posix.basename(path) === "PROJECT");
  const groups = new Set([
    ...[...texts.base, ...texts.head].flatMap(groupsDefinedIn),
    ...(suppliersDiffer ? usedGroups(sides) : []).filter((group) => answersDiffer(({ supplies }) => supplies(group))),
  ]);
  const usesGroup = (text: string): boolean => [...groups].some((group) => text.includes(`${group}/`));

  const mentions = differing((file) =>
    mentionsIn(file).flatMap(([kind, names]) => names.map((name) => `${kind} ${name}`)),
  );
  return [
    ...(groups.size > 0 ? [{ asks: usesGroup, chartsMay: true }] : []),
    ...(mentions.length > 0 ? [changeOfNames(sides, mentions)] : []),
  ];
}

function usedGroups({ head }: Sides): string[] {
  const found = deployTexts(head.repo).flatMap(
    ({ text }) => text.match(/(?<=apiVersion: {0,40}["']?)[a-z\d.-]+(?=\/)/g) ?? [],
  );
  return [...new Set(found)];
}

/** A field that may refer to another object, in YAML, in JSON, or in either as a plan quotes it. */
const REFERENCE = /(?:ame|ccount|amespace|alue)\\?"?: *\\?["']?([a-z\d][a-z\d.:-]*)/g;
/** Any whole value, since a chart's values and flags may give a name under any key. */
const VALUE = /(?:: *|=)\\?["']?([a-z\d][a-z\d.:-]*)(?=[\\"',}\]]| *(?:#|$))/gm;
/** A string in a template, as after `default`. */
const QUOTED = /"([a-z\d][a-z\d.:-]*)"/g;
/** A template puts a name together from parts, such as the release's name and a suffix, but hardly a version. */
const COMPOSED = /[.:-]/;
const VERSION = /(?:^|:)v?\d+(?:\.\d|$)|sha256:|^[a-f\d]{7,}$/;

/** Each of `mentions` is a kind and a name that only one side's changed files have. */
function changeOfNames(sides: Sides, mentions: readonly string[]): CatalogChange {
  const byName = groupBy(
    mentions.map((mention) => mention.split(" ")),
    ([, name = ""]) => name,
  );
  const verdicts = new Map<string, boolean>();
  const answerDiffers = (name: string): boolean =>
    remember(verdicts, name, () => {
      const others = deployTexts(sides.head.repo).filter(
        ({ path, text }) => !sides.changed.has(path) && text.includes(name),
      );
      return (byName.get(name) ?? []).some(
        ([kind = ""]) => !others.some((file) => mentionIndex([file])({ group: "", kind, name })),
      );
    });
  return {
    asks(text) {
      const isManifest =
        /^kind:/m.test(text) &&
        /^(?:metadata:|apiVersion:.*kustomize\.config)/m.test(text) &&
        !/^helmCharts:|\{\{/m.test(text);
      for (const pattern of isManifest ? [REFERENCE] : [REFERENCE, VALUE, ...(text.includes("{{") ? [QUOTED] : [])])
        for (const [, name = ""] of text.matchAll(pattern)) if (byName.has(name) && answerDiffers(name)) return true;
      return false;
    },
    chartsMay: [...byName.keys()].some((name) => COMPOSED.test(name) && !VERSION.test(name)),
  };
}
