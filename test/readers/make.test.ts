import { expect, test } from "vitest";
import { notesOf, planOf, readAndRun } from "./plans.ts";

const plan = (Makefile: string, goal = "all") => planOf({ Makefile }, `Makefile:${goal}`);

test("a step points at the recipe line, or into the definition that holds the whole command", () => {
  const { steps } = plan(`KUBECTL = kubectl
define apply
echo applying
  $(KUBECTL) apply -f $(1)
endef
all:
	@$(KUBECTL) apply -f a.yaml; \\
	   $(KUBECTL) apply -f b.yaml
	$(call apply,c.yaml)`);
  expect(steps.map(({ span }) => [span.line, span.column, span.end?.column])).toEqual([
    [7, 3, 29],
    [8, 5, 31],
    [4, 3, 27],
  ]);
});

test("the call path has sub-makes and prerequisites", () => {
  const { steps } = plan("all:\n\t$(MAKE) deploy TOKEN=x\ndeploy: crds\ncrds:\n\tNOTE a");
  expect(steps[0].calls.map(({ title, span }) => `${span.line} ${title}`)).toEqual([
    "1 make all",
    "2 make deploy",
    "4 crds",
  ]);
});

test("an undecided conditional gives both arms as a fork, and keeps what they agree on", () => {
  const read = plan(`
ifeq ($(shell some-program),yes)
ENV = a
SAME = s
KUBECTL = /opt/kubectl
LIST += x
else
ENV = b
SAME = s
KUBECTL = bin/kubectl
endif
all:
	$(KUBECTL) annotate ns x v=$(ENV).$(SAME)
ifeq ($(ENV),a)
	NOTE one
else
	NOTE two
endif`);
  expect(notesOf(read)).toEqual(["….s", "one", "two"]);
  expect(read.steps.map(({ branches }) => branches.map(({ arm }) => arm))).toEqual([[], [0], [1]]);
});

test("a variable that nobody sets is empty as a flag, and unknown as a value", () => {
  const read = plan(`DIR := overlays/$(ENV)
ifndef ENV
$(error give ENV)
endif
all:
	$(SUDO) kubectl $(if $(CONTEXT),--context $(CONTEXT)) annotate $(DRY) ns x v=$(DIR) $(EXTRA_ARGS)`);
  expect(notesOf(read)).toEqual(["overlays/…"]);
});

test("-j leaves prerequisites unordered, and - marks a line that may fail", () => {
  const text = "all:\n\t$(MAKE) -j 4 up\nup: a b\n\t-NOTE up\na b:\n\tNOTE $@\n";
  expect(plan(text).steps.map(({ after, tolerated }) => [after, tolerated === true])).toEqual([
    [[], false],
    [[], false],
    [[0, 1], true],
  ]);
  expect(plan(`.NOTPARALLEL:\n${text}`).steps.map(({ after }) => after)).toEqual([[], [0], [1]]);
});

test.each([
  ["all:\n\t$(MAKE) -C elsewhere up", "elsewhere/Makefile"],
  ["all:\n\t$(MAKE) absent", "Makefile has no rule for absent"],
  ["include tools.mk\nall: from-tools", "tools.mk is included but is not in the repository"],
  ["A = $(B)\nB = $(A)\nall:\n\techo $(A)", "refers to itself"],
  ["all:\n\techo $(A", "unterminated reference"],
])("what cannot be followed is an unknown step: %j", (text, reason) => {
  const read = plan(text);
  expect(notesOf(read)).toEqual(["unknown"]);
  expect([...read.skipped, ...read.steps].map((each) => each.reason).join()).toContain(reason);
});

test("a program's variable that an unread include defines still names the program", () => {
  expect(notesOf(plan("include tools.mk\nall:\n\t$(KUBECTL) annotate ns x v=a"))).toEqual(["a"]);
});

test("recipes are read through a script that wraps the shell, but not in another language", () => {
  expect(notesOf(plan("SHELL = hack/timed.sh\nall:\n\tNOTE a"))).toEqual(["a"]);
  expect(notesOf(plan("SHELL = python3\nall:\n\tNOTE a"))).toEqual(["unknown"]);
});

test("a target that only a pattern rule matches can be asked for", () => {
  expect(notesOf(plan("up-%:\n\tNOTE $*", "up-prod"))).toEqual(["prod"]);
  expect(notesOf(plan("up-%:\n\tNOTE $*", "up-%"))).toEqual(["…"]);
});

test("goals that a Makefile tells apart each get their own reading of it", () => {
  const Makefile = `MAKECMDGOALS ?=
ENV := test
ifneq ($(filter prod,$(MAKECMDGOALS)),)
ENV := production
endif
FAST := $(findstring fast,$(MAKECMDGOALS))
dev dev-fast other prod:
\tNOTE "$(ENV)/$(FAST)/$(filter o%,$(MAKECMDGOALS))"
`;
  const { read, run } = readAndRun({ Makefile }, "make dev; make prod; make dev-fast; make other; make dev prod");
  expect(run).toEqual(["test//", "production//", "test/fast/", "test//other", "production//", "production//"]);
  expect(read).toEqual(run);
});

test("a sub-make sees what its `$(shell)` reads from the environment and from a written file", () => {
  const Makefile = `ZONE := $(shell ./zone.sh)
COUNT := $(shell cat count.txt)
all:
\techo 1 > count.txt
\tSTAGE=east $(MAKE) show
\techo 2 > count.txt
\t$(MAKE) show
show:
\tNOTE "$(ZONE)-$(COUNT)"
`;
  const files = { Makefile, "zone.sh": '#!/bin/sh\necho "${STAGE:-local}"\n', "count.txt": "0\n" };
  const { read, run } = readAndRun(files, "make all");
  expect(run).toEqual(["east-1", "local-2"]);
  expect(read).toEqual(run);
});

test("each `$(shell mktemp)` is another file", () => {
  const Makefile = `A := $(shell mktemp)
B := $(shell mktemp)
all:
\techo one > $(A)
\techo two > $(B)
\tNOTE "$$(cat $(A))-$$(cat $(B))"
\trm $(A) $(B)
`;
  const { read, run } = readAndRun({ Makefile }, "make");
  expect(run).toEqual(["one-two"]);
  expect(read).toEqual(run);
});
