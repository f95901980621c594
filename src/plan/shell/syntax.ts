/** The only file that imports the shell parser. */
import { forEachChild, type ParsedScript, parse, type SyntaxNode, type Word, type WordPart } from "unbash";
import { remember } from "../../repo/collections.ts";
import { familyOf, type Repo } from "../../repo/repo.ts";

export type {
  AndOr,
  ArithmeticExpression,
  ArithmeticFor,
  Assignment,
  Case,
  Command as SimpleCommand,
  CompoundList,
  For,
  HereDoc,
  If,
  ParameterExpansionPart,
  ParameterOperation,
  ParsedScript,
  Pipeline,
  Redirection,
  Statement,
  SyntaxNode,
  TestExpression,
  While,
  Word,
  WordPart,
} from "unbash";

export interface Range {
  pos: number;
  end: number;
}

const parsed = new WeakMap<object, Map<string, ParsedScript>>();

/** Many entries share a script or a recipe, so each text is parsed once. */
export function parseShell(repo: Repo, text: string): ParsedScript {
  const scripts = remember(parsed, familyOf(repo), () => new Map<string, ParsedScript>());
  return remember(scripts, text, () => parse(text));
}

export function partsOf(word: Word): readonly WordPart[] {
  return word.parts ?? [{ type: "Literal", pos: word.pos, end: word.end, text: word.text, value: word.value }];
}

/** The parts of one alternative of a brace expansion, which the parser leaves as text. */
export function parseWord(text: string): readonly WordPart[] {
  const command = parse(`: ${text}`).commands[0]?.command;
  const word = command?.type === "Command" ? command.args[0] : undefined;
  return word?.type === "Word" ? partsOf(word) : [];
}

/** These nodes and all below them. */
export function descendants(roots: readonly SyntaxNode[]): SyntaxNode[] {
  const nodes = [...roots];
  for (const node of nodes) forEachChild(node, (child) => nodes.push(child));
  return nodes;
}
