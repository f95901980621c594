import type { Facts, Run, Setting } from "../replay/facts.ts";
import type { Position, Skip, Span } from "../repo/span.ts";

export type Severity = "error" | "warning" | "note";

export const SEVERITY_RANK: Readonly<Record<Severity, number>> = { note: 0, warning: 1, error: 2 };

export interface Finding {
  rule: string;
  severity: Severity;
  /** What will happen, in one line with no closing full stop. Code and names that may hold markup go in backticks. */
  message: string;
  /** How to fix it. Lines after the first are code. */
  help: string;
  /** The line that a person would edit. */
  span: Span;
  /** A few words to show under the span. */
  label?: string;
  /** The evidence and the call path. */
  related: readonly Related[];
  /**
   * Tells this fault from others of the same rule in the same file. It holds no line number and nothing that differs
   * between the overlays or entries that repeat the fault: findings with one rule, place and key are shown once, and
   * `--base` matches findings by rule, file and key.
   */
  key: string;
  /** Set where one finding stands for the whole repository. Only the first with this rule and key is kept. */
  once?: boolean;
  /** Only where the change is mechanical and safe. */
  fix?: Fix;
}

export interface Related {
  span: Span;
  label: string;
}

export interface Fix {
  title: string;
  edits: readonly TextEdit[];
}

/** Replaces from `start` up to `end`, counted in the text without a BOM. `text` has LF line ends. */
export interface TextEdit {
  file: string;
  start: Position;
  end: Position;
  text: string;
}

export type Unnamed = Omit<Finding, "rule">;

/** What a rule yields: a finding, less the rule's own name, or something that it could not judge. */
export type Outcome = Unnamed | Skip;

/** A rule shares its name with its file, its test and its page in docs/rules. */
export interface Rule {
  name: string;
  /** One line, for lists and SARIF. */
  summary: string;
  offByDefault?: boolean;
  /** For a rule that judges each run by itself. It is called while other bundles are still being built. */
  checkRun?(setting: Setting, run: Run): Iterable<Outcome>;
  /** Work for `check` that one run is enough for. */
  prepare?(setting: Setting, run: Run): Promise<void>;
  /** For a rule that looks across runs. */
  check?(facts: Facts): Iterable<Outcome> | AsyncIterable<Outcome>;
}
