import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseAllDocuments, stringify } from "yaml";
import { createRenderer } from "../../src/render/renderer.ts";
import { openRepo } from "../../src/repo/repo.ts";
import { placeOf } from "../../src/repo/span.ts";
import { onPath } from "../../src/tools/environment.ts";
import { tree } from "../support/tree.ts";

export const yaml = (...documents) => documents.map((document) => stringify(document)).join("---\n");

export const configMap = (name, data = { a: "b" }) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data,
});

/** Line 6 has the replicas, 10 the container and 11 its image. */
export const deployment = (name = "web", more = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name },
  spec: { replicas: 1, template: { spec: { containers: [{ name: "app", image: "app:1", ...more }] } } },
});

export async function renderAll(files, sources, options = {}) {
  const renderer = createRenderer(openRepo(typeof files === "string" ? files : tree(files)), {
    offline: true,
    cache: false,
    ...options,
  });
  try {
    return await Promise.all((sources ?? renderer.topLevelOverlays()).map((source) => renderer.render(source)));
  } finally {
    renderer.close();
  }
}

/** The kustomization at the top, unless the source says otherwise. */
export async function render(files, source = {}, options = {}) {
  return (await renderAll(files, [{ kind: "kustomize", dir: ".", ...source }], options))[0];
}

export const objectsOf = (bundle) => bundle.manifests.map(({ object }) => object);
export const namesOf = (bundle) => objectsOf(bundle).map(({ metadata }) => metadata.name);
export const gapsOf = (bundle) => bundle.gaps.map(({ span, reason }) => `${placeOf(span)} ${reason}`);
export const failureOf = ({ failure }) => failure && `${placeOf(failure.span)} ${failure.message}`;

/** What the user's own `kustomize build` prints. */
export function built(dir, ...flags) {
  const output = execFileSync("kustomize", ["build", dir, ...flags], {
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 26,
  });
  return parseAllDocuments(output).map((document) => document.toJS());
}

/** A folder for PATH, whose kustomize runs these shell lines and then the real one. */
export function wrappedKustomize(lines) {
  const dir = tree({
    kustomize: `#!/bin/sh\nlog="$(dirname "$0")/log"\n${lines}\nexec "${onPath("kustomize")}" "$@"\n`,
    log: "",
  });
  return { path: `${dir}:${process.env.PATH}`, log: join(dir, "log") };
}
