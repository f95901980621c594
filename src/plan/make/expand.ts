import { InputError } from "../../repo/errors.ts";
import type { MappedText } from "../../repo/span.ts";
import { isKnown, UNKNOWN } from "../../repo/unknown.ts";
import { MAX_EXPANDED_LENGTH, MAX_EXPANSIONS, MAX_EXPANSIONS_IN_ALL, MAX_NESTING } from "../limits.ts";
import { type Piece, splice, textOf } from "../splice.ts";
import { eitherOf, isLeftToUser } from "../values.ts";
import { type Node, parseExpression } from "./expression.ts";
import { patsubst, TEXT_FUNCTIONS, words } from "./text-functions.ts";
import { type Given, type Layer, layerOver, lookUp, type Variable, written } from "./variables.ts";

/** What expansion needs from the make process. */
export interface Surroundings {
  given: Given;
  /** A test of the goals. Goals with the same answer can share a reading of the Makefile. */
  askGoals(question: string, ask: (goals: string) => string): string;
  /** `shell`, `wildcard`, `abspath` and the other functions that look outside the Makefile. */
  outside(name: string, argument: string): string;
  evaluate(text: MappedText, layer: Layer): void;
  /** An included file was not read, and may define anything. */
  incomplete(): boolean;
  counts: { expansions: number; depth: number; unset: number };
  /** Shared by every process in the repository. */
  budget: { left: number };
}

export interface Context {
  make: Surroundings;
  layer: Layer;
  /** Set where a variable that nobody set is empty, as in a condition. See `isLeftToUser`. */
  testing?: boolean;
}

type FunctionNode = Extract<Node, { kind: "function" }>;

/** Throws InputError. */
export function expand(source: MappedText, context: Context): MappedText {
  return source.text.includes("$") ? splice(source, expandNodes(parseExpression(source), source, context)) : source;
}

export function expandVariable(name: string, context: Context): string {
  return variableText(lookUp(context.layer, context.make.given, name), context);
}

function variableText(variable: Variable | undefined, context: Context): string {
  return textOf(variablePieces(variable, { start: 0, end: 0 }, context));
}

/** Undefined where it depends on what is unknown. */
export function isFilled(text: string): boolean | undefined {
  return /[^\uE000]/.test(text) || (isKnown(text) ? false : undefined);
}

function expandNodes(nodes: readonly Node[], source: MappedText, context: Context): Piece[] {
  const { counts } = context.make;
  const pieces: Piece[] = [];
  let length = 0;
  for (const node of nodes) {
    if (node.kind === "text") {
      pieces.push(node);
      continue;
    }
    const refuse = (cause: string): InputError => new InputError(source.spanAt(node.start, node.end), cause);

    if (++counts.depth > MAX_NESTING) {
      throw refuse(`a variable refers to itself, or nests past the limit of ${MAX_NESTING}. Break the cycle`);
    }
    const added = node.kind === "function" ? callFunction(node, source, context) : reference(node, source, context);
    counts.depth--;
    if (!spend(context.make, 1))
      throw refuse(`Make expands past the limit of ${MAX_EXPANSIONS} steps here, or ${MAX_EXPANSIONS_IN_ALL} in all`);
    for (const piece of added) {
      length += piece.text.length;
      pieces.push(piece);
    }
    if (length > MAX_EXPANDED_LENGTH) throw refuse(`this expands past the limit of ${MAX_EXPANDED_LENGTH} characters`);
  }
  return pieces;
}

function spend({ counts, budget }: Surroundings, expansions: number): boolean {
  counts.expansions += expansions;
  budget.left -= expansions;
  return counts.expansions <= MAX_EXPANSIONS && budget.left >= 0;
}

/** By convention these name a program, wherever they are defined. */
const PROGRAM_VARIABLE = /^(?:KUBECTL|KUSTOMIZE|HELM|KIND|OC|FLUX)$/;

function reference(node: Extract<Node, { kind: "reference" }>, source: MappedText, context: Context): Piece[] {
  const { make, layer } = context;
  const { start, end } = node;
  const whole = textOf(expandNodes(node.name, source, { make, layer, testing: true }));
  const [, name = whole, from, to = ""] = (whole.includes(":") && /^([^:]*):([^=]*)=(.*)$/s.exec(whole)) || [];
  const variable = lookUp(layer, make.given, name);
  if (!variable && !context.testing && PROGRAM_VARIABLE.test(name) && make.incomplete())
    return [{ text: name.toLowerCase(), start, end }];
  if (!variable && (!isKnown(name) || make.incomplete())) return [{ text: UNKNOWN, start, end }];
  const unsetBefore = make.counts.unset;
  const pieces = variablePieces(variable, node, context);
  if (pieces.every(({ text }) => text === "")) {
    if (!/^(\d+|[@<^+?|*%][DF]?)$/.test(name) && (!variable || variable.weak)) make.counts.unset++;
    const unset = make.counts.unset > unsetBefore && !context.testing;
    return [{ text: unset && isLeftToUser(name, source.text, node) ? UNKNOWN : "", start, end }];
  }
  if (from === undefined) return pieces;
  const prefix = from.includes("%") ? "" : "%";
  return [{ text: patsubst(prefix + from, prefix + to, textOf(pieces)), start, end }];
}

function variablePieces(variable: Variable | undefined, at: Pick<Node, "start" | "end">, context: Context): Piece[] {
  const { start, end } = at;
  const pieces: Piece[] = [];
  for (const part of variable?.parts ?? []) {
    if (pieces.length > 0) pieces.push({ text: " ", start, end });
    if (typeof part === "string") pieces.push({ text: part, start, end });
    else if ("either" in part) {
      const spent = !spend(context.make, part.either.length);
      const text = spent ? UNKNOWN : eitherOf(part.either.map((option) => variableText(option, context)));
      pieces.push({ text, start, end });
    } else {
      const inner = expand(part, context);
      // A single word reads best where it is used, and a command where it is written.
      pieces.push({ text: inner.text, start, end, inner: /\S\s+\S/.test(inner.text) ? inner : undefined });
    }
  }
  return pieces;
}

function callFunction(node: FunctionNode, source: MappedText, context: Context): Piece[] {
  const { name, args, start, end } = node;
  const { make, layer } = context;
  const pieces = (index: number, within = context): Piece[] => expandNodes(args[index] ?? [], source, within);
  const text = (index: number): string => textOf(pieces(index));
  const tested = (index: number): string => textOf(pieces(index, { make, layer, testing: true }));
  const result = (value: string): Piece[] => [{ text: value, start, end }];

  switch (name) {
    case "if": {
      const holds = isFilled(tested(0));
      return holds === undefined ? result(eitherOf([text(1), text(2)])) : pieces(holds ? 1 : 2);
    }
    case "or":
    case "and": {
      let value = "";
      for (const index of args.keys()) {
        value = tested(index);
        if (isFilled(value) !== (name === "and")) break;
      }
      return result(value);
    }
    case "foreach": {
      const variable = tested(0).trim();
      return words(text(1)).flatMap((word, index) => {
        if (!spend(make, 1)) return [];
        const body = pieces(2, { ...context, layer: layerOver(layer, [[variable, word]]) });
        return index > 0 ? [...result(" "), ...body] : body;
      });
    }
    case "let": {
      const [names, values] = [words(text(0)), words(text(1))];
      const share = (index: number): string =>
        values.slice(index, index < names.length - 1 ? index + 1 : undefined).join(" ");
      const bound = names.map((variable, index) => [variable, share(index)] as const);
      return pieces(2, { ...context, layer: layerOver(layer, bound) });
    }
    case "call":
      return call(node, [tested(0).trim(), ...args.slice(1).map((_, index) => text(index + 1))], context);
    case "eval":
      make.evaluate(splice(source, pieces(0)), layer);
      return [];
    case "value":
    case "origin":
    case "flavor":
      return result(describe(name, lookUp(layer, make.given, tested(0))));
    // `error` asks the user for a variable. Reading goes on as if it were given.
    case "error":
    case "warning":
    case "info":
      return [];
    default: {
      const isTest = name === "filter" || name === "findstring";
      const values = args.map((arg, index) => (isTest && isGoals(arg, layer) ? undefined : text(index)));
      const valueFor = (goals: string): string =>
        builtIn(
          name,
          values.map((value) => value ?? goals),
          make,
        );
      return result(
        values.includes(undefined) ? make.askGoals(JSON.stringify([name, values]), valueFor) : valueFor(""),
      );
    }
  }
}

function isGoals([node, more]: readonly Node[], layer: Layer): boolean {
  const [name, rest] = node?.kind === "reference" && !more ? node.name : [];
  if (name?.kind !== "text" || rest || name.text !== "MAKECMDGOALS") return false;
  const redefined = written(layer, name.text);
  return !redefined || redefined.weak === true;
}

function builtIn(name: string, [a = "", b = "", c = ""]: readonly string[], make: Surroundings): string {
  return TEXT_FUNCTIONS.get(name)?.(a, b, c) ?? make.outside(name, a);
}

function call(node: FunctionNode, values: readonly string[], context: Context): Piece[] {
  const [name = "", ...args] = values;
  const { make, layer } = context;
  const { start, end } = node;
  if (TEXT_FUNCTIONS.has(name)) return [{ text: builtIn(name, args, make), start, end }];
  const variable = lookUp(layer, make.given, name);
  if (!variable) return isKnown(name) && !make.incomplete() ? [] : [{ text: UNKNOWN, start, end }];
  const bound = [...values];
  // The arguments of a call around this one must not show through.
  while (lookUp(layer, make.given, String(bound.length))?.origin === "automatic") bound.push("");
  const numbered = bound.map((value, index) => [String(index), value] as const);
  return variablePieces(variable, node, { ...context, layer: layerOver(layer, numbered) });
}

export function describe(aspect: "value" | "origin" | "flavor", variable: Variable | undefined): string {
  if (!variable) return aspect === "value" ? "" : "undefined";
  if (aspect === "origin") return variable.origin;
  if (aspect === "flavor") return variable.simple ? "simple" : "recursive";
  const unexpanded = variable.parts.map((part) => {
    if (typeof part === "string") return part;
    return "either" in part ? UNKNOWN : part.text;
  });
  return unexpanded.join(" ");
}
