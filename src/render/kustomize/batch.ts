import { availableParallelism } from "node:os";
import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Fields, listAt } from "../../repo/data.ts";
import { digest } from "../cache.ts";
import { inTurn } from "../queue.ts";
import { type StagedFile, staged } from "../stage.ts";
import { type Job, type JobResult, weightOf } from "../workshop.ts";
import type { Closure } from "./closure.ts";
import { serialise } from "./kustomization.ts";
import { isComponent } from "./layer.ts";
import { lineagesIn } from "./lineage.ts";

// Starting kustomize takes several times longer than building a small overlay, so small ones share a run. That changes
// nothing unless kustomize's last pass, which follows names from one object to another, crosses between two of them.
// Any overlay for which that may have happened is built again, alone.

/** Fields that act only within their own kustomization, and leave the last pass as it is. */
const CONTAINED = new Set(
  `apiVersion kind metadata resources bases components namespace commonLabels labels commonAnnotations patches images
  patchesStrategicMerge patchesJson6902 replicas replacements configMapGenerator secretGenerator generatorOptions`.split(
    /\s+/,
  ),
);
const MARK = "deploylint-member";
const MAX_MEMBER_BYTES = 64 * 1024;
/** kustomize's time grows with the square of the number of objects. */
const MAX_OBJECTS = 80;
const FEWEST_WORTH_IT = 6;
const OPEN_BATCHES = 32;

interface Member {
  job: Job;
  rootFile: string;
  rootFields: Fields;
  /** Its files and objects, which no other member may have too. */
  claims: string[];
  objects: number;
  settle(result: Promise<JobResult> | JobResult): void;
}

export type Execute = (job: Job) => Promise<JobResult>;

/** `rootFile` is the staged path of the job's top kustomization. */
export type Batcher = (job: Job, closure: Closure, rootFile: string) => Promise<JobResult>;

export function createBatcher(execute: Execute): Batcher {
  let pending: Member[] = [];

  async function flush(): Promise<void> {
    await setImmediate();
    // While larger builds keep every core busy, more may join.
    await inTurn(MAX_MEMBER_BYTES, async () => {});
    const members = pending;
    pending = [];
    for (const batch of members.length < FEWEST_WORTH_IT ? members.map((member) => [member]) : pack(members))
      run(batch);
  }

  function run(members: readonly Member[]): void {
    if (members.length < 2) for (const { job, settle } of members) settle(execute(job));
    else {
      execute(combine(members)).then(
        (result) => {
          const outputs = "output" in result ? separate(result.output, members.length) : undefined;
          if (outputs)
            for (const [index, { job, settle }] of members.entries())
              settle(outputs[index] === undefined ? execute(job) : { output: outputs[index] });
          else
            for (const half of [members.slice(0, members.length >> 1), members.slice(members.length >> 1)]) run(half);
        },
        (error) => {
          for (const { settle } of members) settle(Promise.reject(error));
        },
      );
    }
  }

  return (job, closure, rootFile) => {
    if (!canShare(job, closure)) return execute(job);
    const objects = lineagesIn(closure).map(
      ({ kind, name, namespace }) =>
        `${kind} ${name} ${/^Cluster|^Namespace$|Definition$|Class$/.test(kind) ? "" : namespace}`,
    );
    const rootFields = JSON.parse(String(job.files.get(rootFile)?.content));
    return new Promise((settle) => {
      if (
        pending.push({
          job,
          rootFile,
          rootFields,
          claims: [...job.files.keys(), ...objects],
          objects: objects.length,
          settle,
        }) === 1
      )
        flush();
    });
  };
}

function canShare(job: Job, { root, layers, gaps }: Closure): boolean {
  return (
    job.args.length === 2 &&
    gaps.length === 0 &&
    weightOf(job) < MAX_MEMBER_BYTES &&
    !isComponent(root.kustomization) &&
    // The mark would make an empty kustomization valid.
    [...listAt(root.fields, "resources"), ...listAt(root.fields, "bases")].length > 0 &&
    [...layers.values()].every(({ fields }) => Object.keys(fields).every((field) => CONTAINED.has(field))) &&
    // Such an object takes part in the last pass, and then leaves no trace.
    [...job.files.values()].every(({ content }) => !content.includes("local-config") && !content.includes(MARK))
  );
}

function pack(members: readonly Member[]): Member[][] {
  const total = members.reduce((sum, { objects }) => sum + objects, 0);
  const limit = Math.min(MAX_OBJECTS, total / availableParallelism());
  const batches: { members: Member[]; claims: Set<string>; objects: number }[] = [];
  for (const member of members) {
    let batch = batches
      .slice(-OPEN_BATCHES)
      .find(({ claims, objects }) => objects < limit && !member.claims.some((claim) => claims.has(claim)));
    if (!batch) {
      batch = { members: [], claims: new Set(), objects: 0 };
      batches.push(batch);
    }
    batch.members.push(member);
    batch.objects += member.objects;
    for (const claim of member.claims) batch.claims.add(claim);
  }
  return batches.map((batch) => batch.members);
}

function combine(members: readonly Member[]): Job {
  const files = new Map<string, StagedFile>(members.flatMap(({ job }) => [...job.files]));
  for (const [index, { rootFile, rootFields }] of members.entries()) {
    const marker = {
      apiVersion: "builtin",
      kind: "AnnotationsTransformer",
      metadata: { name: MARK },
      annotations: { [MARK]: `m${index}` },
      fieldSpecs: [{ path: "metadata/annotations", create: true }],
    };
    files.set(rootFile, staged(serialise({ ...rootFields, transformers: [serialise(marker)] })));
  }
  const kustomization = serialise({ resources: members.map(({ rootFile }) => `../${posix.dirname(rootFile)}`) });
  const dir = `batch-${digest(kustomization).slice(0, 16)}`;
  files.set(`${dir}/kustomization.yaml`, staged(kustomization));
  const { tools, args } = (members[0] as Member).job;
  return { tools, args: args.with(-1, dir), files };
}

const MARK_LINE = new RegExp(`^(?: {2}annotations:\\n {4}${MARK}: m(\\d+)\\n(?! {4})| {4}${MARK}: m(\\d+)\\n)`, "m");

/** What each member's own build prints, or undefined for one that names an object of another. */
function separate(output: string, count: number): (string | undefined)[] | undefined {
  const documents: string[][] = Array.from({ length: count }, () => []);
  const owners = new Map<string, number[]>();
  for (const document of output.split(/^---\n/m)) {
    const [, only, among] = MARK_LINE.exec(document) ?? [];
    const index = Number(only ?? among);
    if (!documents[index]?.push(document.replace(MARK_LINE, ""))) return undefined;
    const name = /^metadata:\n(?: {2}.*\n|\n)*? {2}name: ["']?(.*?)["']?$/m.exec(document)?.[1] ?? "";
    if (CAN_BE_NAMED.test(document) && !/^kind: Namespace$/m.test(document))
      owners.set(name, [...(owners.get(name) ?? []), index]);
  }
  return documents.map((own, index) => {
    const namesAnother = own.some((document) =>
      Array.from(document.matchAll(VALUE), ([, value = ""]) => owners.get(value)).some((members) =>
        members?.some((owner) => owner !== index),
      ),
    );
    return namesAnother ? undefined : own.join("---\n");
  });
}

/** The last pass follows names only to objects of Kubernetes' own API groups. */
const CAN_BE_NAMED = /^apiVersion: (?:\w+\/|\S+\.k8s\.io\/)?v\w+$/m;
/** Every one-word value, other than a namespace. */
const VALUE = /(?:(?<![nN]amespace): |- )["']?([^\s"']+)["']?$/gm;
