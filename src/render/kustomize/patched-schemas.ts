import { remember } from "../../repo/collections.ts";
import { stringAt } from "../../repo/data.ts";
import { type Repo, textOrNothing } from "../../repo/repo.ts";
import type { Closure } from "./closure.ts";
import type { Layer } from "./references.ts";
import { bodiesOf, transformersOf } from "./transformers.ts";

const INTO_SCHEMA = "/openAPIV3Schema/";
const targets = new WeakMap<Layer, string[]>();

/** Tells the files that a JSON patch of a CRD's schema is likely aimed at, in which a stub would cost a second build. */
export function withPatchedSchemas({ repo, layers }: Closure): (layer: Layer, path: string) => boolean {
  const names = new Map<Layer, Set<string>>();
  for (const patching of layers.values()) {
    for (const name of remember(targets, patching, () => schemaTargetsOf(repo, patching))) {
      const reached = new Set([patching]);
      for (const layer of reached) {
        remember(names, layer, () => new Set()).add(name);
        for (const { dir } of layer.children) reached.add(layers.get(dir) ?? layer);
      }
    }
  }
  return (layer, path) => [...(names.get(layer) ?? [])].some((name) => textOrNothing(repo, path).includes(name));
}

/** The empty name, which every text holds, stands for a pattern or for no name. */
function schemaTargetsOf(repo: Repo, layer: Layer): string[] {
  const patches = [...layer.files].flatMap(([path, { role }]) => (role === "patch" ? repo.text(path) : []));
  if (![JSON.stringify(layer.fields), ...patches].some((text) => text.includes(INTO_SCHEMA))) return [];
  return transformersOf(layer)
    .filter((transformer) =>
      bodiesOf(repo, layer, transformer).some(({ value }) => JSON.stringify(value ?? "").includes(INTO_SCHEMA)),
    )
    .map(({ config }) => /^[\w.-]+$/.exec(stringAt(config.value, "target", "name") ?? "")?.[0] ?? "");
}
