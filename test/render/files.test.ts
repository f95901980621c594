import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { mapFile, placeOf } from "../../src/repo/span.ts";
import { UNKNOWN } from "../../src/repo/unknown.ts";
import { seeded } from "../support/random.ts";
import { configMap, failureOf, gapsOf, namesOf, objectsOf, render, yaml } from "./support.ts";

const read = (files, more = {}) => render(files, { kind: "files", paths: ["."], ...more });
const head = "apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: a\n  annotations: {a: b}\n";

it("reads YAML as the real kubectl does", async () => {
  const random = seeded(1);
  const pieces = ["0", "1", "7", "9", "_", ".", "e", "-", "+", "x", "o", "b", ":", "a"];
  const made = Array.from(
    { length: 400 },
    () =>
      `${random.pick(["0", "1", "+", "."])}${Array.from({ length: random.below(4) }, () => random.pick(pieces)).join("")}`,
  );
  const words = "y n Yes NO on Off yEs ~ null 0644 0o17 0x1F 089 1_000 1e3 2024-01-02 12:30 = <<x !odd~tag".split(" ");
  const text = `${head}words:\n${[...words, ...made.filter((word) => !word.endsWith(":"))].map((word) => `- ${word.replace("~t", " t")}\n`).join("")}
on: key
twice: 1
twice: 2
anchored: &a {x: 1}
merged: {<<: *a, z: 2}
flow: [
  "a",
]
quoted: "one
two"#comment
`;
  const args = ["annotate", "--local", "-f", "-", "-o", "json", "a=b", "--kubeconfig=/dev/null"];
  const real = spawnSync("kubectl", args, { input: text, encoding: "utf8" });
  expect(objectsOf(await read({ "a.yaml": text }))).toEqual([JSON.parse(real.stdout)]);
});

it("reads a folder by name and extension, with Lists, JSON streams and empty documents", async () => {
  const files = {
    "b.yml": `\uFEFF---\r\n# nothing\r\n---\r\n${yaml(configMap("3")).replaceAll("\n", "\r\n")}---\r\n`,
    "10.json": `${JSON.stringify(configMap("1"), null, "\t")}\n${JSON.stringify(configMap("2"))}\n`,
    "c/d.yaml": yaml({ apiVersion: "v1", kind: "List", items: [configMap("4")] }),
    "empty.yaml": "",
    "notes.txt": yaml(configMap("named")),
  };
  expect(namesOf(await read(files))).toEqual(["1", "2", "3"]);
  expect(namesOf(await read(files, { paths: ["b.yml", "notes.txt"] }))).toEqual(["3", "named"]);
  const { manifests } = await read(files, { recursive: true });
  expect(manifests.map(({ locate }) => placeOf(locate(["kind"])))).toEqual([
    "10.json:3",
    "10.json:11",
    "b.yml:5",
    "c/d.yaml:5",
  ]);
});

it.each([
  [`${head}---\na: [b\nc: d\n`, "a.yaml:8 not valid YAML: a quote or bracket above is not closed"],
  [`${head}---\nreplicas: 3\n`, "a.yaml:7 this document has no `apiVersion` or `kind`"],
  [`${head}---\nimage: {{ x }}\n`, "a.yaml:7 not valid YAML: a map is used as a key, as `{{` does"],
  [
    `${head}---\napiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n`,
    "a.yaml:8 a kustomization is sent as if it were an object",
  ],
])("%#: fails as kubectl would, and keeps what came before", async (text, failure) => {
  const bundle = await read({ "a.yaml": text });
  expect([failureOf(bundle), namesOf(bundle)]).toEqual([failure, ["a"]]);
  expect(failureOf(await read({ "a.yaml": text }, { rewrite: { kind: "opaque" } }))).toBeUndefined();
});

it("fails on a missing file only if nothing makes it", async () => {
  expect(failureOf(await read({}, { paths: ["out/a.yaml"] }))).toMatch("`out/a.yaml` does not exist");
  expect(gapsOf(await read({}, { paths: ["out/a.yaml"], generated: ["out"] }))).toEqual([
    "out/a.yaml:1 out/a.yaml is made by an earlier step",
  ]);
});

it("fills in variables before it parses", async () => {
  const rewrite = { kind: "variables", values: { N: "3", E: "" } };
  const [object] = objectsOf(
    await read({ "a.yaml": `${head}spec:\n- $N\n- "\${N}"\n- \${E:-d}\n- \${M}\n` }, { rewrite }),
  );
  expect(object.spec).toEqual([3, "3", "d", "${M}"]);
});

it.each([
  [false, "${M:=1Gi}"],
  [true, "1Gi"],
])("takes an unlisted variable's default only if all are known: %s", async (usesDefaults, expected) => {
  const rewrite = { kind: "variables", values: {}, usesDefaults };
  expect(objectsOf(await read({ "a.yaml": `${head}size: \${M:=1Gi}\n` }, { rewrite }))[0].size).toBe(expected);
});

it("does not blame a heredoc for what an unknown part leaves broken", async () => {
  const bundle = await render({}, { kind: "inline", text: mapFile("up.sh", `${head}${UNKNOWN}\nb: c\n`) });
  expect([failureOf(bundle), bundle.gaps.length]).toEqual([undefined, 1]);
});
