import { hasLabels, selects } from "../../kube/labels.ts";
import { showRef } from "../../kube/object.ts";
import { containersOf, podTemplateOf } from "../../kube/workload.ts";
import type { Placed, Run } from "../../replay/facts.ts";
import { controllersThatCan } from "../../replay/permissions.ts";
import { isRewritten } from "../../replay/presence.ts";
import { at, type FieldPath, type Fields, fieldsAt, select, stringsAt } from "../../repo/data.ts";
import { isLiteral } from "../../repo/unknown.ts";
import type { Outcome, Rule } from "../rule.ts";
import { type LabelIndex, type Labelled, labelIndexOf } from "./label-index.ts";

/** How one kind selects others, and names their ports. */
interface Selecting {
  group: string;
  kind: string;
  selects: "Pod" | "Service";
  ports: string;
  consequence: string;
}

const MONITORING = "monitoring.coreos.com";
const SELECTING: readonly Selecting[] = [
  { group: "", kind: "Service", selects: "Pod", ports: "spec.ports.*.targetPort", consequence: "it has no endpoints" },
  {
    group: MONITORING,
    kind: "ServiceMonitor",
    selects: "Service",
    ports: "spec.endpoints.*.port",
    consequence: "nothing is scraped",
  },
  {
    group: MONITORING,
    kind: "PodMonitor",
    selects: "Pod",
    ports: "spec.podMetricsEndpoints.*.port",
    consequence: "nothing is scraped",
  },
];

/** Controllers add these to Pods as they create them. */
const RUNTIME_LABEL =
  /^(?:statefulset\.kubernetes\.io\/|apps\.kubernetes\.io\/|batch\.kubernetes\.io\/|.*istio\.io\/|job-name$|deployment(?:config)?$|.*-hash$)/;

export const selectorMismatch: Rule = {
  name: "selector-mismatch",
  summary: "A Service, ServiceMonitor or PodMonitor selects nothing, or names a port that is not there",
  *checkRun(_, run) {
    for (const selecting of SELECTING) {
      for (const selector of run.ofKind(selecting.group, selecting.kind))
        yield* checkSelector(run, selecting, selector);
    }
  },
};

function checkSelector(run: Run, selecting: Selecting, user: Placed): Outcome[] {
  const isService = selecting.kind === "Service";
  const selector = fieldsAt(user.object, "spec", "selector");
  const pairs = isService ? selector : fieldsAt(selector, "matchLabels");
  if (Object.keys(selector).length === 0 || at(user.object, "spec", "type") === "ExternalName" || isRewritten(user))
    return [];
  if (!Object.values(pairs).every((value) => isLiteral(String(value)))) return [];

  const index = labelIndexOf(run, selecting.selects, namespacesOf(user));
  const selectedIn = (among: LabelIndex): Labelled[] =>
    among
      .withAnyOf(pairs)
      .filter(({ labels }) => (isService ? hasLabels(labels, selector) : selects(selector, labels)));
  const selected = selectedIn(index);
  if (selected.length > 0) return index.mayHaveUnseen(user, true) ? [] : missingPorts(selecting, user, selected);
  if (index.mayHaveUnseen(user, false) || Object.keys(pairs).some((key) => RUNTIME_LABEL.test(key))) return [];
  const [outside] = isService ? [] : selectedIn(labelIndexOf(run, selecting.selects, [undefined]));
  if (outside) return [looksElsewhere(selecting, user, outside.placed)];
  const nearest = nearestTo(index, user, pairs);
  // An operator that may label Pods, as Patroni marks its leader, can complete the match later.
  const mayBeRelabelled =
    selecting.selects === "Pod" &&
    controllersThatCan(run, "patch", "", "pods").some(({ workload }) => workload.object === nearest?.placed.object);
  return nearest && !mayBeRelabelled ? [selectsNothing(selecting, user, nearest, pairs)] : [];
}

/** Undefined stands for any namespace. */
function namespacesOf({ object, ref }: Placed): (string | undefined)[] {
  if (at(object, "spec", "namespaceSelector", "any") === true) return [undefined];
  const names = stringsAt(object, "spec", "namespaceSelector", "matchNames");
  return names.length > 0 ? names : [ref.namespace];
}

/** What the author most likely meant: it shares a label or the name, or is the only one of its kind in the bundle. */
function nearestTo(index: LabelIndex, user: Placed, pairs: Fields): Labelled | undefined {
  const shared = ({ labels }: Labelled): number =>
    Object.entries(pairs).filter(([key, value]) => labels[key] === value).length;
  const [closest] = index
    .withAnyOf(pairs, true)
    .filter(({ placed }) => placed.bundle === user.bundle)
    .sort((a, b) => shared(b) - shared(a));
  const inBundle = index.inBundleOf(user);
  const names = [user.ref.name, ...Object.values(pairs)];
  const namesake = inBundle.find(({ placed }) => names.includes(placed.ref.name));
  return namesake ?? closest ?? (inBundle.length === 1 ? inBundle[0] : undefined);
}

function looksElsewhere({ selects: what, consequence }: Selecting, user: Placed, match: Placed): Outcome {
  return {
    severity: "warning",
    message: `${showRef(user.ref)} selects no ${what} in the namespaces that it looks in, so ${consequence}`,
    span: user.manifest.locate(
      ["spec", at(user.object, "spec", "namespaceSelector") ? "namespaceSelector" : "selector"],
      "key",
    ),
    related: [
      { span: match.manifest.locate(["metadata", "name"], "key"), label: `${showRef(match.ref)} has the labels` },
    ],
    help: `name its namespace:\nnamespaceSelector:\n  matchNames: [${match.ref.namespace}]`,
    key: `${user.ref.kind} selector`,
  };
}

function selectsNothing(
  { selects: what, consequence }: Selecting,
  user: Placed,
  nearest: Labelled,
  pairs: Fields,
): Outcome {
  const differing = Object.entries(pairs).filter(([key, value]) => String(nearest.labels[key]) !== String(value));
  const lacks = differing.map(([key, value]) => `${key}: ${value}`).join(", ");
  const labelsPath: FieldPath = [...(podTemplateOf(nearest.placed.object)?.path ?? []), "metadata", "labels"];
  const [key] = differing[0] ?? [];
  const selectorPath = ["spec", "selector", ...(user.ref.kind === "Service" ? [] : ["matchLabels"])];
  return {
    severity: "warning",
    message: `${showRef(user.ref)} selects no ${what}, so ${consequence}`,
    span: user.manifest.locate(key === undefined ? ["spec", "selector"] : [...selectorPath, key]),
    related: [
      {
        span: nearest.placed.manifest.locate(labelsPath),
        label: `the nearest is ${showRef(nearest.placed.ref)}${lacks && `, which lacks ${lacks}`}`,
      },
    ],
    help:
      what === "Service"
        ? "match the Service's own `metadata.labels`, not its Pod selector, or add the labels to the Service"
        : "match the Pod template's labels; kustomize's `labels` reaches them only with `includeTemplates` or `includeSelectors`",
    key: `${user.ref.kind} selector`,
  };
}

function missingPorts(
  { selects: what, ports, consequence }: Selecting,
  user: Placed,
  selected: readonly Labelled[],
): Outcome[] {
  const namesOf = ({ placed: { object } }: Labelled): unknown[] =>
    (what === "Service"
      ? select(object, "spec.ports.*.name")
      : containersOf(object).flatMap(({ value }) => select(value, "ports.*.name"))
    ).map(({ value }) => value);
  const present = [...new Set(selected.flatMap(namesOf))].map(String);
  const [{ placed: target }] = selected as [Labelled];
  if (!present.every(isLiteral) || selected.some(({ placed }) => isRewritten(placed))) return [];
  return select(user.object, ports).flatMap(({ value, path }): Outcome[] => {
    // Sidecar injectors add ports with these names.
    if (typeof value !== "string" || !isLiteral(value) || present.includes(value) || /envoy|linkerd|istio/.test(value))
      return [];
    if (what === "Pod" && /^\d+$/.test(value)) return [];
    return [
      {
        severity: "warning",
        message: `${showRef(user.ref)} names port \`${value}\`, which no ${what} that it selects has, so ${consequence} there`,
        span: user.manifest.locate(path),
        related: [
          {
            span: target.manifest.locate(
              what === "Service"
                ? ["spec", "ports"]
                : [...(podTemplateOf(target.object)?.specPath ?? []), "containers"],
            ),
            label: present.length > 0 ? `the port names are ${present.join(", ")}` : "no port here has a name",
          },
        ],
        help:
          what === "Service"
            ? "use the name of the Service's port, not the container's or a number"
            : "use the name of a container's port, or give a port this name",
        key: `${user.ref.kind} port ${value}`,
      },
    ];
  });
}
