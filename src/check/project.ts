import type { Renderer, RenderOptions } from "../render/bundle.ts";
import { createRenderer } from "../render/renderer.ts";
import { type Config, readConfig } from "../repo/config.ts";
import { openRepo, type Repo, repoOver } from "../repo/repo.ts";
import { type Inputs, watch } from "../repo/watch.ts";
import { RULE_NAMES } from "../rules/index.ts";
import { tuneForShortRun } from "./tune.ts";

export interface CheckOptions extends RenderOptions {
  dir: string;
  /** `dir`, opened by a caller who goes on to use the files as they were checked. */
  workTree?: Repo;
  kubernetesVersion?: string;
  /** Told what is being done, for a progress line. */
  onProgress?: (activity: string) => void;
}

/** One revision of the checked folder. */
export interface Project {
  options: CheckOptions;
  repo: Repo;
  /** What has been asked of `repo` so far. */
  inputs: Inputs;
  config: Config;
  renderer: Renderer;
}

/** Opens the work tree, or another revision of it, for as long as `use` runs. */
export async function withProject<T>(
  options: CheckOptions,
  use: (project: Project) => Promise<T>,
  revision: Repo = options.workTree ?? openRepo(options.dir),
): Promise<T> {
  const config = await readConfig(revision, RULE_NAMES);
  tuneForShortRun();
  const { store, top, prefix } = revision;
  const { view: repo, inputs } = watch(config.clones ? repoOver(store, top, prefix, config.clones) : revision);
  const renderer = createRenderer(repo, options);
  try {
    return await use({ options, repo, inputs, config, renderer });
  } finally {
    renderer.close();
  }
}
