/** kubectl and oc. */

import { withoutCredentials } from "../../repo/address.ts";
import { isKnown, UNKNOWN } from "../../repo/unknown.ts";
import type { Apply } from "../plan.ts";
import { FILTERED } from "../shell/contents.ts";
import { expandGlob, hasWildcard } from "../shell/patterns.ts";
import { type Command, PRESUMED_OK, print, type Result } from "../shell/shell.ts";
import { type Arguments, parseArguments, wordsOf } from "./arguments.ts";
import { clusterOf, contextNamed, kubeconfigText, switchContext } from "./contexts.ts";
import { createdObject } from "./kubectl-create.ts";
import { editOf } from "./kubectl-edit.ts";
import { KUSTOMIZE_FLAGS, kustomizeBuild } from "./kustomize.ts";
import { type Input, inputsAt, kustomizationAt, unknownSource } from "./sources.ts";
import { noteUseOfPods, opaque, perform, printSources, probe, unreadable } from "./steps.ts";
import { targetsOf } from "./targets.ts";

const VALUED = `-n --namespace --context --kubeconfig --cluster --user -s --server --token --as --as-group -v --v
  --request-timeout --cache-dir --certificate-authority --client-certificate --client-key -f --filename -k --kustomize
  -l --selector --field-selector -o --output --timeout --for --type -p --patch --patch-file --replicas -c --container
  --containers --field-manager --grace-period --from-literal --from-file --from-env-file --from --cert --key --image
  --docker-server --docker-username --docker-password --docker-email --clusterrole --role --serviceaccount --group
  --verb --resource --resource-name --port --target-port --name --tcp --schedule --restart -e --env --labels --overrides
  --subresource --template --sort-by --raw --prune-allowlist --applyset --limits --requests --param --param-file
  --display-name --description --current-replicas --revision -u --username --password ${KUSTOMIZE_FLAGS}`;

const READS = "get describe api-resources api-versions cluster-info explain top auth diff events version whoami status";
const USES_PODS = "exec port-forward logs cp attach debug rsh proxy";
const LEAVES_ALONE = `completion options help plugin krew cordon uncordon drain taint certificate adm policy secrets registry
  image extract start-build tag import-image logout projects autoscale edit convert neat`;

export function kubectl(command: Command): Result {
  const args = parseArguments(command.args, VALUED);
  const [verb = "help", ...words] = args.words;
  const isIn = (verbs: string): boolean => wordsOf(verbs).has(verb);
  const mayHideFlags = args.isOpen || (verb === "apply" && words.includes(UNKNOWN));
  const namespace =
    args.get("-n", "--namespace") || (mayHideFlags ? UNKNOWN : clusterOf(command.shell, args).namespace);
  command.shell.world.lastKubectl = command.span;
  if (verb === "kustomize") return kustomizeBuild(command, args, words[0]);
  if (isIn("config ctx ns project login")) return configure(command, args);
  if (isIn("apply create replace run expose new-project")) return apply(command, args, namespace);
  if (verb === "wait" || (verb === "rollout" && words[0] === "status")) {
    const targets = targetsOf(verb === "wait" ? words : words.slice(1), args, namespace);
    const condition = verb === "wait" ? args.get("--for") : "rollout";
    return perform(command, { kind: "wait", targets, condition }, args);
  }
  if (verb === "delete") {
    const sources = inputsOf(command, args).flatMap((input) => input.sources);
    return isDryRun(args)
      ? opaque(command)
      : perform(command, { kind: "delete", targets: targetsOf(words, args, namespace), sources }, args);
  }
  if (isIn("patch scale set label annotate rollout")) {
    if (isDryRun(args) || args.has("--local")) return printRewritten(command, args);
    const edit = editOf(command, args, namespace);
    return edit ? perform(command, edit, args) : opaque(command);
  }
  if (verb === "process")
    return printSources(command, [unknownSource(command, "an OpenShift template is not rendered")]);
  if (isIn(USES_PODS)) noteUseOfPods(command);
  if (isIn(READS) || isIn(USES_PODS))
    return probe(command, args, verb === "get" ? targetsOf(words, args, namespace) : []);
  const mayInstall =
    !isKnown(verb) || args.words.some((word) => /^(install|init|deploy|apply|new-app|sync)$/.test(word));
  if (isIn(LEAVES_ALONE) || !mayInstall) return opaque(command);
  return unreadable(
    command,
    isKnown(verb) ? "this kubectl plugin is not understood" : "the kubectl command is only known at run time",
    args,
  );
}

function isDryRun(args: Arguments): boolean {
  return args.has("--dry-run");
}

/** Names after the first that a glob gave to one `-f` count too. */
function inputsOf(command: Command, args: Arguments): Input[] {
  const folder = args.get("-k", "--kustomize");
  if (folder !== undefined) return [{ sources: [kustomizationAt(command, folder)] }];
  const names = args.all("-f", "--filename").flatMap((value) => value.split(","));
  const more = names.length > 0 ? args.words.filter((word) => /\.(ya?ml|json)$/.test(word)) : [];
  // kubectl expands a pattern that the shell left alone.
  const matchesOf = (name: string): string[] => (hasWildcard(name) ? expandGlob(command.shell, name) : [name]);
  return [...names, ...more]
    .flatMap(matchesOf)
    .flatMap((name) => inputsAt(command, name, args.has("-R", "--recursive")));
}

function printRewritten(command: Command, args: Arguments): Result {
  const sources = inputsOf(command, args).flatMap((input) => input.sources);
  const keepsNames = args.words[0] === "label" || args.words[0] === "annotate";
  return sources.length === 0
    ? opaque(command)
    : printSources(
        command,
        keepsNames ? sources : sources.map((source) => ({ ...source, rewrite: { kind: "opaque" } })),
      );
}

function apply(command: Command, args: Arguments, namespace: string | undefined): Result {
  const [verb, what = ""] = args.words;
  if (/last-applied$|^token$/.test(what)) return opaque(command);
  const readsFiles = args.get("-f", "--filename", "-k", "--kustomize") !== undefined;
  const object = readsFiles ? undefined : createdObject(command, args, args.get("-n", "--namespace"));
  const inputs: Input[] = object
    ? [{ sources: [{ kind: "objects", objects: [object], span: command.span }] }]
    : inputsOf(command, args);
  const isBuiltIn = !readsFiles && verb !== "apply" && verb !== "replace" && isKnown(what);
  const given = inputs.flatMap((input) => input.sources);
  const sources =
    given.length > 0
      ? given
      : [unknownSource(command, `what this \`kubectl ${verb}\` makes is not known`, isBuiltIn ? [] : undefined)];
  if (isDryRun(args)) return printSources(command, sources);
  const isPartial = args.get("-l", "--selector") !== undefined;
  const action: Apply = {
    kind: "apply",
    applier: verb !== "apply" ? "kubectl-create" : args.has("--server-side") ? "server-side" : "kubectl-apply",
    // A selector drops objects, as a filter in the pipe would.
    sources: isPartial ? sources.map((source) => ({ ...source, rewrite: FILTERED })) : sources,
    ...(namespace !== undefined && { namespace }),
    ...(args.has("--force") && { force: true }),
    ...(/^(false|warn|ignore)$/.test(args.get("--validate") ?? "") && { validate: false }),
  };
  const result = perform(command, action, args);
  if (verb === "new-project")
    switchContext(command.shell, { ...clusterOf(command.shell, args), namespace: what }, args);
  noteLostBuilds(command, inputs, verb === "replace");
  return result;
}

/** kubectl rejects empty input, so a failed build goes unseen only beside other input, or under `replace`. */
function noteLostBuilds({ shell: { world } }: Command, inputs: readonly Input[], acceptsEmpty: boolean): void {
  const filled = inputs.filter(({ sources }) => sources.length > 0);
  for (const [index, { build }] of filled.entries()) {
    if (!build) continue;
    build.applied = true;
    const leavesSome = index > 0 || (filled.length > 1 && !build.endsStream);
    if (build.loss && (acceptsEmpty || leavesSome))
      world.losses.push({ ...build.loss, step: world.timeline.steps.at(-1) });
  }
}

function configure(command: Command, args: Arguments): Result {
  const { shell } = command;
  const [verb, name = UNKNOWN] = args.words.slice(args.words[0] === "config" ? 1 : 0);
  const current = clusterOf(shell, args);
  const namespace =
    verb === "set-context"
      ? args.get("-n", "--namespace")
      : verb === "ns" || verb === "project"
        ? args.words[1]
        : undefined;
  if (verb === "view")
    return print(command, args.get("-o", "--output")?.includes("path") ? UNKNOWN : kubeconfigText(shell, current));
  if (verb === "current-context" && shell.world.clusters.has(current.cluster))
    return print(command, `${current.cluster}\n`);
  if (namespace !== undefined && (verb !== "set-context" || !isKnown(name) || name === current.cluster)) {
    switchContext(shell, { ...current, namespace }, args);
  } else if (/^(use-context|use|ctx|login)$/.test(verb ?? "") && (isKnown(name) || shell.world.clusters.has(name))) {
    if (name !== current.cluster) switchContext(shell, contextNamed(shell, withoutCredentials(name)), args);
  } else return opaque(command);
  return PRESUMED_OK;
}
