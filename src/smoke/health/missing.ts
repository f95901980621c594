import { type Need, needsOf } from "../../kube/needs.ts";
import { dataOf, is, nameOf, type ObjectRef, refOf, showRef } from "../../kube/object.ts";
import { rolloutGap } from "../../kube/readiness.ts";
import { podTemplateOf } from "../../kube/workload.ts";
import { isControllerMade } from "../../replay/controller-made.ts";
import { remember } from "../../repo/collections.ts";
import { at, stringAt } from "../../repo/data.ts";
import { didYouMean } from "../../repo/suggest.ts";
import { CONFIG_MAPS, SECRETS } from "../api/resources.ts";
import { type Item, isWorkload, type Sent } from "../item.ts";
import { everythingSent, type Session } from "../session.ts";
import { currentOf, pending, type Verdict, type Watch } from "./verdict.ts";

/** How long a running operator gets to make something that nothing says it will make. */
const OPERATOR_MS = 5000;

interface Lack {
  ref: ObjectRef;
  /** The object is there, but without a key. */
  exists: boolean;
  verdict: Verdict;
}

/** Undefined if every ConfigMap, Secret and key that its Pods need is there. Else the gravest lack, and whether it can heal. */
export async function judgeMissingConfig(watch: Watch, subject: Sent): Promise<Verdict | undefined> {
  const verdicts: Verdict[] = [];
  for (const need of needsOf(subject.object)) {
    const lack = await lackOf(watch.session, subject, need);
    if (lack) verdicts.push(await outlook(watch, subject, lack));
  }
  return ["failed", "unproved", "pending"].map((state) => verdicts.find((one) => one.state === state)).find(Boolean);
}

async function lackOf({ mirror }: Session, { namespace }: Sent, need: Need): Promise<Lack | undefined> {
  const { kind, name } = need.ref;
  const resource = [CONFIG_MAPS, SECRETS].find((one) => one.kind === kind);
  if (!resource || need.optional || need.without !== "no-pods" || name === "kube-root-ca.crt") return undefined;
  const ref = { ...need.ref, namespace };
  const present = await mirror.of(resource, namespace);
  const found = present.get(name);
  const failed = (reason: string, path: Need["path"], meant: string | undefined, remedy: string): Lack => ({
    ref,
    exists: found !== undefined,
    verdict: {
      state: "failed",
      reason: `cannot start: ${reason}`,
      path,
      help: meant ? `did you mean \`${meant}\`?` : remedy,
    },
  });
  if (!found) {
    const names = present.all().map(nameOf);
    const meant =
      names.find((other) => other.startsWith(`${name}-`) && other.length === name.length + 11) ??
      didYouMean(name, names);
    return failed(
      `${showRef(ref)} does not exist`,
      need.path,
      meant,
      "add it to what is applied, or install it with --before",
    );
  }
  const keys = Object.keys(dataOf(found));
  const key = need.parts?.find((part) => !keys.includes(String(part.name)));
  return (
    key &&
    failed(
      `${showRef(ref)} has no key \`${key.name}\``,
      key.path,
      didYouMean(String(key.name), keys),
      "add the key, or use one that is there",
    )
  );
}

const runs = new WeakMap<readonly Item[], Parameters<typeof isControllerMade>[0]>();

async function outlook(watch: Watch, subject: Sent, { ref, exists, verdict }: Lack): Promise<Verdict> {
  const { session, coming } = watch;
  const awaited = pending(`waits for ${exists ? "a key of " : ""}${showRef(ref)}`, {
    path: verdict.path,
    help: "check the controller or Job that should make it",
  });
  const run = remember(runs, coming, () => ({ placed: coming.map(({ object }) => ({ object, ref: refOf(object) })) }));
  const own = coming.find(
    ({ object, namespace }) => is(object, "", ref.kind) && nameOf(object) === ref.name && namespace === ref.namespace,
  );
  if (own && (own.doubt || own.object.type === "kubernetes.io/service-account-token" || !exists)) {
    return own.doubt ? { state: "unproved", reason: `needs ${showRef(ref)}, but ${own.doubt}` } : awaited;
  }
  if (!own && isControllerMade(run, ref) && !session.unseen.some(({ makesObjects }) => makesObjects)) return awaited;

  const writers = await writersOf(watch, subject, ref, exists ? "update" : "create");
  for (const writer of writers) {
    const live = session.runsPods ? await currentOf(session, writer) : undefined;
    const isToldTo = writer.ref.kind !== "Job" && JSON.stringify(podTemplateOf(writer.object)?.spec).includes(ref.name);
    if (!live || rolloutGap(live) || isToldTo) return awaited;
  }
  const maker = session.unseen.find(({ makesObjects }) => makesObjects);
  const afterMs = session.runsPods && (writers.length > 0 || maker) ? OPERATOR_MS : 0;
  return maker
    ? { state: "unproved", reason: `needs ${showRef(ref)}, which ${maker.title} may make`, afterMs }
    : { ...verdict, afterMs };
}

const reviews = new WeakMap<Watch["coming"], Map<string, Promise<boolean>>>();

/** The workloads that the server would let write this object, and that do not themselves wait for it. */
async function writersOf({ session, coming }: Watch, subject: Sent, ref: ObjectRef, verb: string): Promise<Sent[]> {
  const { client, signal } = session;
  const resourceAttributes = { verb, namespace: ref.namespace, resource: `${ref.kind.toLowerCase()}s`, name: ref.name };
  const mayWrite = ({ live, namespace }: Sent): Promise<boolean> => {
    const user = `system:serviceaccount:${namespace}:${stringAt(podTemplateOf(live)?.spec, "serviceAccountName") ?? "default"}`;
    const spec = {
      user,
      groups: ["system:serviceaccounts", `system:serviceaccounts:${namespace}`],
      resourceAttributes,
    };
    return remember(
      remember(reviews, coming, () => new Map()),
      JSON.stringify(spec),
      async () => {
        const { body } = await client.call("/apis/authorization.k8s.io/v1/subjectaccessreviews", {
          method: "POST",
          body: { spec },
          signal,
        });
        return at(body, "status", "allowed") === true;
      },
    );
  };
  const waitsToo = ({ object }: Sent): boolean =>
    needsOf(object).some((need) => need.ref.name === ref.name && need.ref.kind === ref.kind && !need.optional);
  const candidates = everythingSent(session).filter(
    (one) => isWorkload(one) && one !== subject && one.ref.kind !== "CronJob" && !waitsToo(one),
  );
  const allowed = await Promise.all(candidates.map(mayWrite));
  return candidates.filter((_, index) => allowed[index]);
}
