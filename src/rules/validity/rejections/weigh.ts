import { hasSyncOption } from "../../../kube/appliers/argocd.ts";
import { APPLIERS } from "../../../kube/appliers/index.ts";
import { annotationsOf, nameOf, namespaceOf } from "../../../kube/object.ts";
import type { Fault } from "../../../kube/validation/fault.ts";
import { appliesServerSide } from "../../../plan/gitops/control.ts";
import type { Bundle, Manifest } from "../../../render/bundle.ts";
import type { Placed, Run } from "../../../replay/facts.ts";
import { isRewritten } from "../../../replay/presence.ts";
import { remember } from "../../../repo/collections.ts";
import { isFields } from "../../../repo/data.ts";
import type { Severity } from "../../rule.ts";
import { mutatingWebhookFor } from "../mutation.ts";
import type { Omission } from "./skips.ts";

/** A fault of an object, with what comes of it in the step that sends the object. */
export interface Rejection {
  run: Run;
  placed: Placed;
  fault: Fault;
  crd?: { manifest: Manifest; plural: string; isDoubtful: boolean };
  severity: Severity;
  /** Follows the object's name: "is rejected". */
  result: string;
}

type Case = Omit<Rejection, "severity" | "result">;

/** Undefined where no harm comes of it, and the reason for a skip where that cannot be told. */
export function weigh(given: Case, missingFields: number): Rejection | Omission["why"] | undefined {
  const { run, placed, fault, crd } = given;
  const comes = (severity: Severity, result: string): Rejection => ({ ...given, severity, result });
  const rejected = (condition: string): Rejection => comes("warning", `is rejected ${condition}`);

  if (run.plan.entry.tool === "implied" && isUnfinished(placed, fault)) return "placeholder";
  if (isRewritten(placed))
    return fault.kind === "api" || fault.kind === "unknown-field"
      ? rejected("unless the step's rewriting mends it")
      : "rewritten";
  if (fault.kind === "duplicate-key" && !appliesServerSide(placed.step, placed.object))
    return comes("note", "would be rejected by server-side apply");
  if (fault.kind === "unknown-field" && !fault.needed && !isStrict(placed))
    return comes(
      "warning",
      `loses a field, which ${APPLIERS[placed.step.applier].title} ${placed.step.applier === "helm" ? "3 drops and Helm 4 rejects" : "lets the server drop"}`,
    );
  if (fault.kind === "missing") {
    if (updatesEarlier(run, placed)) return undefined;
    if (placed.manifest.keysUnknown) return "placeholder";
    const isSparse = missingFields > 1 || isOnlyMetadata(placed);
    if (mayExist(run) && (declaresMerge(placed) || (isSparse && isMergeLikely(placed)))) return "partial";
    if (mayExist(run) && (isMergeLikely(placed) || (isSparse && !crd))) return rejected("unless it exists already");
    const webhook = crd && mutatingWebhookFor(run, placed.ref.group, crd.plural);
    if (webhook) return rejected(`unless the webhook ${webhook} fills this in`);
  }
  // Whoever runs a cluster of their own has most likely turned on what they use.
  if (fault.gate)
    return comes(run.creation ? "warning" : "note", `is rejected unless the cluster turns on ${fault.gate}`);
  if (fault.condition) return rejected(fault.condition);
  if (crd?.isDoubtful && fault.path[0] !== "metadata")
    return rejected("if the cluster's CRD is like the copy in the repository");
  return comes("error", "is rejected");
}

/** An overlay that no step applies may be a chart's source, or a base that relies on its includer for a namespace. */
function isUnfinished({ bundle }: Placed, { kind, path }: Fault): boolean {
  const lacksNamespace =
    kind === "missing" && path.at(-1) === "namespace" && !bundle.manifests.some(({ object }) => namespaceOf(object));
  return lacksNamespace || isTemplate(bundle);
}

const templates = new WeakMap<Bundle, boolean>();

function isTemplate(bundle: Bundle): boolean {
  return remember(templates, bundle, () =>
    bundle.manifests.some(({ object }) => `${namespaceOf(object)}${nameOf(object)}`.includes("{{")),
  );
}

/** Server-side apply always rejects unknown fields. Other requests must ask for that, as only kubectl does. */
function isStrict(placed: Placed): boolean {
  return (
    appliesServerSide(placed.step, placed.object) ||
    (placed.step.applier.startsWith("kubectl") && placed.step.validate !== false)
  );
}

function isOnlyMetadata({ object }: Placed): boolean {
  return (
    isFields(object.metadata) &&
    Object.keys(object).length === 3 &&
    Object.keys(object.metadata).some((key) => key === "labels" || key === "annotations")
  );
}

function mayExist({ startIsSeen, blindSpots }: Run): boolean {
  return !startIsSeen || blindSpots.length > 0;
}

/** A second client-side apply removes what the first one wrote, so it has to be whole. */
function updatesEarlier(run: Run, placed: Placed): boolean {
  const { applier } = placed.step;
  if (applier === "kubectl-create" || applier === "helm") return false;
  return run
    .find(placed.ref)
    .some(
      (other) =>
        other.object !== placed.object &&
        ["before", "parallel"].includes(run.order(other.step, placed.step)) &&
        (appliesServerSide(placed.step, placed.object) || !APPLIERS[other.step.applier].clientSide),
    );
}

/** The annotations with which Argo CD and Flux users add fields to an object that something else made. */
function declaresMerge({ object }: Placed): boolean {
  return (
    hasSyncOption(object, [], "ServerSideApply") ||
    /^merge$/i.test(String(annotationsOf(object)["kustomize.toolkit.fluxcd.io/ssa"]))
  );
}

function isMergeLikely({ step, ref }: Placed): boolean {
  if (step.applier === "kubectl-create" || step.applier === "helm" || step.applier === "cvo") return false;
  const isPlatforms =
    ref.namespace === "kube-system" || ref.namespace?.startsWith("openshift-") || ref.group.endsWith(".openshift.io");
  return step.applier === "server-side" || isPlatforms;
}
