import { posix } from "node:path";
import type { Apply, StepContext } from "../plan/plan.ts";
import { deployTexts } from "../replay/catalog/texts.ts";
import { remember } from "../repo/collections.ts";
import type { Repo } from "../repo/repo.ts";

const commands = new WeakMap<Repo, Map<string, string[]>>();

/** How the top README, or the bundle's own, tells people to apply a bundle that no step applies. */
export function documentedApply(repo: Repo, path: string): Partial<Pick<Apply & StepContext, "applier" | "retried">> {
  const names = (line: string, target: string): boolean =>
    line.includes(posix.basename(target)) &&
    line.split(/\s+/).some((word) => word && posix.join(word, "/") === posix.join(target, "/"));
  const lines = [
    ...applyCommandsIn(repo, "README.md").filter((line) => names(line, path)),
    ...applyCommandsIn(repo, posix.join(path, "README.md")).filter((line) => names(line, path) || names(line, ".")),
  ];
  return {
    ...(lines.some((line) => line.includes("--server-side")) && { applier: "server-side" }),
    ...(lines.some((line) => /^\s*(?:while|until) /.test(line)) && { retried: true }),
  };
}

function applyCommandsIn(repo: Repo, readme: string): string[] {
  return remember(
    remember(commands, repo, () => new Map<string, string[]>()),
    readme,
    () =>
      deployTexts(repo, repo.kindOf(readme) === "file" ? [readme] : [])
        .flatMap(({ text }) => text.split("\n"))
        .filter((line) => /\b(?:kubectl|oc) /.test(line) && line.includes(" apply ")),
  );
}
