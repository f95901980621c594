import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { once, remember } from "../repo/collections.ts";
import { FatalError } from "../repo/errors.ts";
import { findTool, MissingToolError } from "../tools/find.ts";
import { type ProgramResult, runProgram } from "../tools/run.ts";
import type { Provenance, Renderer, RenderOptions } from "./bundle.ts";
import { digest, NO_CACHE, openCache, type RenderCache } from "./cache.ts";
import { MAX_RENDER_MEMORY_BYTES, MAX_RENDERED_BYTES, renderSeconds } from "./limits.ts";
import { inTurn } from "./queue.ts";
import { createStage, type Stage, type StagedFiles } from "./stage.ts";

export interface Tool {
  name: string;
  path: string;
  /** What it prints as its version. */
  version(): Promise<string>;
}

/** One run of kustomize or helm, in a tree that holds these files and may hold others. */
export interface Job {
  /** The one to run, then any that it runs. */
  tools: readonly [Tool, ...Tool[]];
  args: readonly string[];
  files: StagedFiles;
  /** Something in it was fetched. */
  isRemote?: boolean;
  /** The program lists folders, so the tree must hold no other files. */
  isAlone?: boolean;
}

/** `error` has the scratch tree's path taken out. `limit` says which limit ended the run. */
export type JobResult = { output: string } | { error: string } | { limit: string };

/** What all builds of one renderer share. */
export interface Workshop extends Pick<Renderer, "provenance" | "hasSameTools"> {
  offline: boolean;
  cache: RenderCache;
  stage: Stage;
  kustomize(): Promise<Tool>;
  /** Undefined if there is none. */
  helm(): Promise<Tool | undefined>;
  /** Keeps helm away from the user's plugins, repositories and cluster. */
  environment(): NodeJS.ProcessEnv;
  /** Runs a job when its turn comes. */
  execute(job: Job): Promise<JobResult>;
  /** Equal jobs are executed once, and not at all if the cache has their result. */
  run(job: Job, execute?: Workshop["execute"]): Promise<JobResult>;
  /** A result depends on more than the files and the programs. */
  noteUnrepeatable(): void;
  close(): void;
}

export const CRASH = "it crashes on this input";

const OUT_OF_MEMORY = /fatal error: (?:runtime: )?(?:out of|cannot allocate) memory/;
const SYSTEM_CALL = /\b(?:open\w*|read\w*|write|close|mkdir\w*|l?stat|pipe2?|fork\/exec)(?: \S+| \/.{1,1024}?)?/;
const SYSTEM_FAILURES = [
  "no space left on device|disk quota exceeded|read-only file system|input/output error|stale (?:NFS )?file handle",
  "too many open files|cannot allocate memory|resource temporarily unavailable|interrupted system call|file too large",
].join("|");
/** How Go words the failures that no staged file can cause. A chart's own message has no system call before them. */
const MACHINE_TROUBLE = new RegExp(`${SYSTEM_CALL.source}: (${SYSTEM_FAILURES})|: (signal: killed)`);

export function openWorkshop({ offline, cache: useCache }: RenderOptions): Workshop {
  const cache = useCache ? openCache() : NO_CACHE;
  const stage = createStage();
  const results = new Map<string, Promise<JobResult>>();
  const closing = new Set<AbortController>();
  const wanted = new Set<"kustomize" | "helm">();
  let isClosed = false;
  let isRepeatable = true;

  const environment = once((): NodeJS.ProcessEnv => {
    const home = stage.folder();
    const homes = ["CONFIG", "CACHE", "DATA"].map((use) => [`HELM_${use}_HOME`, join(home, use)]);
    // Collecting garbage less often takes up to half off a large build.
    // One build runs on each core, so threads of its own would only contend.
    return {
      GOMAXPROCS: "1",
      GOGC: "400",
      GOMEMLIMIT: "1GiB",
      KUBECONFIG: join(home, "none"),
      // A build that is stopped leaves a chart's values in its temporary folder.
      TMPDIR: home,
      TEMP: home,
      TMP: home,
      ...Object.fromEntries(homes),
    };
  });

  async function find(name: "kustomize" | "helm"): Promise<Tool> {
    wanted.add(name);
    const path = await findTool(name, { offline });
    const version = once(async () => {
      const args = isKubectl(path) ? ["version", "--client"] : ["version"];
      const { status, stdout } = await runProgram(path, args, { cwd: stage.folder(), env: environment() });
      if (status !== 0) throw new FatalError(`\`${path} version\` fails. Put a working ${name} first on PATH.`);
      return stdout;
    });
    return { name, path, version };
  }

  async function runNow({ tools: [tool], args, files, isAlone }: Job): Promise<JobResult> {
    if (isClosed) return { limit: "the check ended before this was built" };
    const cwd = stage.put(files, isAlone);
    if (cwd === undefined) return { limit: "its files have names that cannot be copied to a scratch folder" };
    const abort = new AbortController();
    closing.add(abort);
    const result = await runProgram(tool.path, args, {
      cwd,
      env: environment(),
      timeoutMs: renderSeconds() * 1000,
      maxOutputBytes: MAX_RENDERED_BYTES,
      maxMemoryBytes: MAX_RENDER_MEMORY_BYTES,
      signal: abort.signal,
    }).finally(() => closing.delete(abort));
    if (result.status === 0) return { output: result.stdout };
    if (OUT_OF_MEMORY.test(result.stderr)) {
      return { limit: `the build needs more than the limit of ${MAX_RENDER_MEMORY_BYTES / 2 ** 30} GiB of memory` };
    }
    // A panic can quote the input, and its stack says nothing to the user.
    if (result.status === 2 && /^panic: /m.test(result.stderr)) return { error: CRASH };
    if (result.status !== 1) return { limit: limitReached(tool, result) };
    const trouble = MACHINE_TROUBLE.exec(result.stderr)?.slice(1).find(Boolean);
    if (trouble) throw new FatalError(`${tool.name} could not finish (${trouble}), so the check is not complete.`);
    return { error: result.stderr.replaceAll(join(cwd, "/"), "") };
  }

  async function execute(job: Job): Promise<JobResult> {
    const result = await inTurn(weightOf(job), () => runNow(job));
    if ("limit" in result) isRepeatable = false;
    // Lets the next build start before this one's output is parsed.
    await setImmediate();
    return result;
  }

  async function cachedOr(work: Workshop["execute"], job: Job, inputs: string): Promise<JobResult> {
    if (!useCache || job.isRemote) return work(job);
    const key = digest(JSON.stringify(["job 1", await Promise.all(job.tools.map(identityOf)), inputs]));
    const kept = cache.get(key);
    if (kept) return JSON.parse(kept.toString());
    const result = await work(job);
    if (!("limit" in result)) cache.set(key, JSON.stringify(result));
    return result;
  }

  const tools = {
    kustomize: once(() => find("kustomize")),
    helm: once(() => unlessMissing(find("helm"))),
  };
  const versionsOf = async (names: Iterable<keyof typeof tools>): Promise<Provenance> =>
    new Map(
      await Promise.all(
        Array.from(names, async (name) => [name, await identityOf(await unlessMissing(tools[name]()))] as const),
      ),
    );

  return {
    ...tools,
    offline,
    cache,
    stage,
    environment,
    provenance: async () => (isRepeatable ? versionsOf(wanted) : undefined),
    hasSameTools: async (earlier) => isDeepStrictEqual(await versionsOf(earlier.keys()), earlier),
    noteUnrepeatable() {
      isRepeatable = false;
    },
    execute,
    run(job, work = execute) {
      const args = job.args.map((arg) => job.tools.find(({ path }) => path === arg)?.name ?? arg);
      const inputs = digest(JSON.stringify([args, Array.from(job.files, ([path, file]) => [path, file.digest])]));
      return remember(results, inputs, () => cachedOr(work, job, inputs));
    },
    close() {
      isClosed = true;
      for (const abort of closing) abort.abort();
      stage.remove();
      cache.trim();
    },
  };
}

function unlessMissing(tool: Promise<Tool | undefined>): Promise<Tool | undefined> {
  return tool.catch((error) => (error instanceof MissingToolError ? undefined : Promise.reject(error)));
}

/** Builds from source all print one version, so the size tells them apart. */
async function identityOf(tool: Tool | undefined): Promise<string | undefined> {
  return tool && `${await tool.version()} ${statSync(tool.path).size}`;
}

export function weightOf({ files }: Job): number {
  return [...files.values()].reduce((sum, { content }) => sum + content.length, 0);
}

export function isKubectl(path: string): boolean {
  return basename(path).startsWith("kubectl");
}

function limitReached({ name, path }: Tool, { status, stopped }: ProgramResult): string {
  if (stopped === "timeout") return `${name} ran past the limit of ${renderSeconds()} s (DEPLOYLINT_RENDER_TIMEOUT)`;
  if (stopped === "output-limit") return `${name}'s output is over the limit of ${MAX_RENDERED_BYTES / 2 ** 20} MiB`;
  if (status === 126 || status === 127)
    throw new FatalError(`Cannot start ${path}. Put a working ${name} first on PATH.`);
  if (stopped === "aborted" || !stopped) return `${name} crashed (exit status ${status})`;
  throw new FatalError(
    `${name} was killed by ${stopped}, so the check is not complete. Is the machine short of memory?`,
  );
}
