/** Finds the statements that cannot affect a plan. Most of a large script prints, or builds and loads images. */
import { remember } from "../../repo/collections.ts";
import type { Shell } from "./shell.ts";
import { descendants, type SimpleCommand, type Statement, type SyntaxNode } from "./syntax.ts";
import { isExhausted } from "./world.ts";

interface Summary {
  /** It does something that matters, whatever the functions that it calls do. */
  matters: boolean;
  /** It sets variables, jumps or reads input, which matters unless it is a function's own business. */
  hasLocalEffects: boolean;
  /** As a function, it sets no variable of its caller. */
  keepsToItself: boolean;
  /** The names that it runs, other than those known to be harmless. */
  calls: readonly string[];
  onlyPrints: boolean;
}

const PRINTS = /^(echo|printf|test|\[|:|true|date)$/;
const HARMLESS = /^(grep|sort|head|tail|wc|tr|cut|uniq|mktemp|chmod|basename|dirname)$/;
const LOCAL = /^(local|return|break|continue|shift|read)$/;
const IMAGES =
  /^(\S*retry\S* (.* )?)?((docker|podman) (build|buildx|pull|push|tag|save|load|images?|manifest|exec(?= .* (ctr|crictl) ))|\S*kind\W* (load|get nodes)) /i;
const MAX_DEPTH = 8;

const summaries = new WeakMap<SyntaxNode, Summary>();

/** For a statement whose status and output nothing reads. */
export function isInert(shell: Shell, statement: Statement): boolean {
  if (mattersByItself(statement.command)) return false;
  const { matters, hasLocalEffects, calls, onlyPrints } = summaryOf(statement);
  if (matters || hasLocalEffects || !areInert(shell, calls, 0)) return false;
  if (!onlyPrints) shell.process.facts.needsLeniency = true;
  return true;
}

function areInert(shell: Shell, names: readonly string[], depth: number): boolean {
  return names.every((name) => {
    const called = shell.process.functions.get(name);
    const summary = called && depth < MAX_DEPTH && !isExhausted(shell.world) ? summaryOf(called.body) : undefined;
    shell.world.work += 0.1;
    return (
      summary !== undefined && !summary.matters && summary.keepsToItself && areInert(shell, summary.calls, depth + 1)
    );
  });
}

function summaryOf(root: SyntaxNode): Summary {
  return remember(summaries, root, () => {
    const nodes = descendants([root]);
    const commands = nodes.filter((node) => node.type === "Command");
    const nameOf = ({ name }: SimpleCommand): string => name?.value ?? ":";
    const wordsOf = (command: SimpleCommand): string[] =>
      command.args.map((arg) => (arg.type === "Word" ? arg.value : arg.name));
    const others = commands.filter((command) => !PRINTS.test(nameOf(command)));
    const locals = new Set(others.filter((command) => nameOf(command) === "local").flatMap(wordsOf));
    const assigned = nodes.flatMap((node) => (node.type === "Assignment" ? node.name : []));
    const isHarmless = (command: SimpleCommand): boolean => {
      const line = `${[nameOf(command), ...wordsOf(command)].join(" ").slice(0, 500)} `;
      return (
        HARMLESS.test(nameOf(command)) ||
        LOCAL.test(nameOf(command)) ||
        IMAGES.test(line) ||
        /^trap .* RETURN $|^wait \S/.test(line)
      );
    };
    return {
      matters: nodes.some(mattersByItself),
      hasLocalEffects:
        assigned.length > 0 ||
        nodes.some(({ type }) => type === "For") ||
        others.some((command) => LOCAL.test(nameOf(command))),
      keepsToItself: assigned.every((name) => locals.has(name) || name === "IFS") && !nodes.some(readsOutsideLoop),
      calls: [...new Set(others.filter((command) => !isHarmless(command)).map(nameOf))],
      onlyPrints: others.length === 0,
    };
  });
}

/** `read answer` on a line of its own is there to set a variable. */
function readsOutsideLoop(node: SyntaxNode): boolean {
  const body = node.type === "BraceGroup" ? node.body.commands : [];
  return body.some(({ command }) => command.type === "Command" && command.name?.value === "read");
}

function mattersByItself(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Function":
    case "ArithmeticCommand":
    case "ArithmeticExpansion":
    case "ArithmeticFor":
      return true;
    case "Default":
      return node.operator.endsWith("=");
    case "Redirect":
      return node.operator.includes(">") && node.operator !== ">&" && !node.target?.value.startsWith("/dev/");
    case "Command":
      return node.name?.value === "printf" && node.args[0]?.text === "-v";
    default:
      return false;
  }
}
