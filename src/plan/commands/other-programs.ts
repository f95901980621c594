/** Programs that have no reader: those that may install something are unknown steps, and the rest are nothing. */
import { isKnown, UNKNOWN } from "../../repo/unknown.ts";
import { textOfFile } from "../shell/contents.ts";
import { showPaths } from "../shell/paths.ts";
import { type Command, pathIn, type Result, readInput, UNDECIDED } from "../shell/shell.ts";
import { parseArguments, wordsOf } from "./arguments.ts";
import { markGenerated } from "./file-tools.ts";
import { showStart } from "./show.ts";
import { noteUseOfPods, opaque, unreadable } from "./steps.ts";

/** They fail only when something is wrong, and write no manifests. */
const PLAIN = wordsOf(`alias apk apt apt-get arch base64 brew cargo chmod chown clear column cut date df dnf du free gem
  golangci-lint gofmt goimports head hostname id install md5sum nproc pip pip3 pipx printenv rev sha256sum shasum
  shellcheck snap sort sysctl systemctl tail tput tr ulimit umask uname uniq wc whoami yum cosign crane skopeo oras gh
  setup-envtest kubebuilder pre-commit asdf rustup conda kubeconform kubeval kube-linter kube-score trivy yamllint jb`);
/** Their status is an answer. */
const QUESTIONS = wordsOf("cmp diff expr fgrep kill killall lsof nc pgrep ping pkill rg stat");
const CONTAINERS = wordsOf("docker podman nerdctl buildah container-tool container-engine ssh");
const INTERPRETERS = /^(python[\d.]*|node|ruby|deno|bun|uv|npx|tsx|pwsh)$/;
const TEST_RUNNERS = wordsOf("ginkgo gotestsum chainsaw kuttl kubectl-kuttl pytest bats k6 cypress playwright");

const MENTIONS_CLUSTER = /\b(kubectl|kubeconfig|helm)\b|\b(import|from) kubernetes\b|@kubernetes\//i;
const INSTALLS = /^(install|deploy|apply|bootstrap|up|setup|sync|provision)\b|[-:_](install|deploy)\b/;
/** Scripts on the web that install only a command-line tool. */
const TOOL_INSTALLER =
  /get-helm|helm\/(main|master)\/scripts|install_kustomize|golangci|k3d.*install|fluxcd\.io\/install|downloadIstio|run\.linkerd\.io|taskfile\.dev|just\.systems|tilt.*install|rustup|astral\.sh|mise\.run|get\.docker|nvm|codecov|trivy|kubescape|anchore|setup-envtest/i;

export function runOtherProgram(command: Command, tool: string): Result {
  const { args, name, shell } = command;
  const [verb = ""] = args;
  if (PLAIN.has(tool)) return opaque(command);
  if (QUESTIONS.has(tool)) return { ...opaque(command), ...UNDECIDED };
  if (!isKnown(tool)) return mayDoAnything(command, "the program that this runs is only known at run time");
  if (CONTAINERS.has(tool)) {
    const runsTool =
      (tool === "ssh" || /^(run|exec|compose)$/.test(verb)) &&
      args.some((arg) => MENTIONS_CLUSTER.test(arg)) &&
      args.some((arg) => /\b(apply|install|create)\b/.test(arg));
    return runsTool ? unreadable(command, `what runs inside \`${tool}\` is not read`) : opaque(command);
  }
  if (TEST_RUNNERS.has(tool) || (tool === "go" && verb === "test")) {
    noteUseOfPods(command);
    const mayInstall =
      shell.world.clusters.size > 0 && (/chainsaw|kuttl/.test(tool) || args.some((arg) => arg.includes("e2e")));
    return mayInstall ? unreadable(command, "these tests may install things on the cluster") : opaque(command);
  }
  if (tool === "go") {
    const isTool = args.some((arg) => /gen|lint|docs?\b|fmt|verify|check|version/i.test(arg));
    return verb === "run" && !isTool
      ? mayDoAnything(command, `what \`${showStart(command)}\` does is not read`)
      : opaque(command);
  }
  if (INTERPRETERS.test(tool)) return runForeignScript(command, scriptIn(command));
  if (!shell.condition) shell.process.facts.needsLeniency = true;
  const namesCluster = args.some((arg) => /^--(kube-?context|kubeconfig|context)\b/.test(arg));
  const isMissingScript = name.includes("/") && /(^|\/)(hack|scripts?|tools|ci)\/[^/]+$/.test(name) && isKnown(name);
  if (isMissingScript) return runUnreadScript(command, pathIn(shell, name));
  const isPackageManager = /^(npm|yarn|pnpm|poetry|bundle|composer|mvn|gradlew?)$/.test(tool) && verb !== "run";
  if (!isPackageManager && (namesCluster || args.slice(0, 3).some((arg) => INSTALLS.test(arg)))) {
    return mayDoAnything(command, `\`${showStart(command)}\` is not a command that deploylint knows`);
  }
  return writesWhatItNames(command, tool);
}

function mayDoAnything(command: Command, reason: string): Result {
  command.shell.world.mayHaveWrittenAnything = true;
  command.shell.process.facts.needsLeniency = true;
  return unreadable(command, reason, parseArguments(command.args, "--context --kube-context --kubeconfig"));
}

/** A path among its arguments that is not there may be its output. */
function writesWhatItNames(command: Command, tool: string): Result {
  const paths = command.args
    .map((arg) => arg.replace(/^[^/]*=/, ""))
    .filter((arg) => /^[\w./-]+$/.test(arg) && /\/|\.(ya?ml|json|env|pem|crt|key)$/.test(arg));
  markGenerated(command, paths.slice(0, 20), tool);
  if (/gen|render|template|jsonnet|ytt|cue|dhall|cdk8s/.test(tool)) command.shell.world.mayHaveWrittenAnything = true;
  return opaque(command);
}

function scriptIn(command: Command): string {
  const { shell, args } = command;
  const [text] = args.slice(0, 5).flatMap((arg) => textOfFile(shell, pathIn(shell, arg)) ?? []);
  return text ?? (args.includes("pip") ? "" : args.join(" ") + readInput(command));
}

/** A script in another language matters if it speaks of a cluster. It may write files either way. */
export function runForeignScript(command: Command, text: string): Result {
  noteUseOfPods(command);
  command.shell.world.work += text.length / 5000;
  if (MENTIONS_CLUSTER.test(text) && /apply|install|create/i.test(text)) {
    return mayDoAnything(command, `\`${showStart(command)}\` is not a shell script, so it is not read`);
  }
  if (/write|dump|open\(/.test(text)) command.shell.world.mayHaveWrittenAnything = true;
  return writesWhatItNames(command, "a script");
}

/** A script that is not in the repository: `path` names it, or `text` is what came down a pipe. */
export function runUnreadScript(command: Command, path: string | undefined, text = UNKNOWN): Result {
  const { workspace, streams, repo } = command.shell.world;
  const [first] = streams.split((path === undefined ? undefined : workspace.written(path)) ?? text);
  const [source] = typeof first === "object" && first.kind === "manifests" ? first.sources : [];
  if (source?.kind === "remote") {
    return TOOL_INSTALLER.test(source.address)
      ? opaque(command)
      : mayDoAnything(command, `the script at ${showPaths(repo, source.address)} is not read`);
  }
  return mayDoAnything(
    command,
    path === undefined ? "the script that this runs is only known at run time" : workspace.whyAbsent(path),
  );
}
