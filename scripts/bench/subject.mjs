import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { parseDocument } from "yaml";

/** The top-level overlays that build whole with no network, and the flags that each needs: the peers' input. */
export async function overlaysOf(dir, scratch) {
  const outfile = join(scratch, "project.cjs");
  const entryPoints = [resolve(import.meta.dirname, "../../src/check/project.ts")];
  const define = { "import.meta.url": JSON.stringify(pathToFileURL(outfile)) };
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", define, logLevel: "error" });
  const { withProject } = (await import(pathToFileURL(outfile))).default;
  const bundles = await withProject({ dir, offline: true, cache: false }, ({ renderer }) =>
    Promise.all(renderer.topLevelOverlays().map((source) => renderer.render(source))),
  );
  return bundles
    .filter(({ failure, gaps }) => !failure && gaps.length === 0)
    .map(({ source }) => ({
      dir: source.dir,
      flags: [
        source.enableHelm && "--enable-helm",
        source.loadRestrictionsNone && "--load-restrictor=LoadRestrictionsNone",
      ].filter(Boolean),
    }));
}

/** A committed copy, and two edits of one overlay in its work tree. Each replaces the last, and has a new value each time. */
export function copyWithOneChange(dir, overlay, scratch) {
  const copy = join(scratch, "edited");
  cpSync(dir, copy, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    filter: (path) => basename(path) !== ".git",
  });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
      cwd: copy,
      stdio: "pipe",
    });
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Base");
  const file = join(
    copy,
    overlay,
    readdirSync(join(copy, overlay)).find((name) => /^kustomization(\.ya?ml)?$/i.test(name)),
  );
  const committed = readFileSync(file, "utf8");
  let edits = 0;
  const setter =
    (...path) =>
    () => {
      const kustomization = parseDocument(committed);
      kustomization.setIn(path, `v${++edits}`);
      writeFileSync(file, String(kustomization));
    };
  return { edited: copy, annotate: setter("commonAnnotations", "example.com/changed"), rename: setter("namePrefix") };
}
