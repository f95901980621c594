import { describe, expect, test } from "vitest";
import { UNKNOWN } from "../../../src/repo/unknown.ts";
import { manifest, planOf, sourcesOf, textsOf } from "./plan-of.ts";

const A = { kind: "kustomize", dir: "a" };

describe("what an apply gets", () => {
  test.each([
    ["kubectl -n x apply -Rf k8s", [{ kind: "files", paths: ["k8s"], recursive: true }]],
    [
      "kustomize build --load-restrictor=LoadRestrictionsNone a | kubectl apply -f-",
      [{ ...A, loadRestrictionsNone: true }],
    ],
    ['out=$(cd a && kustomize build); [ -n "$out" ] && echo "$out" | oc apply -f -', [A]],
    ["kubectl apply -f <(kubectl kustomize a)", [A]],
    [
      "f=$(mktemp); kustomize build a > $f; cat k8s/one.yaml >> $f; kubectl apply -f $f",
      [A, { paths: ["k8s/one.yaml"] }],
    ],
    ["mkdir out; kustomize build a -o out/a.yaml; kubectl apply -f out", [A]],
    ["kustomize build a | sed s/x/y/ | kubectl apply -f -", [{ ...A, rewrite: { kind: "opaque" } }]],
    [
      "export T=1; U=2; envsubst < k8s/one.yaml | kubectl apply -f -",
      [{ rewrite: { kind: "variables", values: { T: "1" } } }],
    ],
    [
      "sed -i s/x/y/ k8s/one.yaml; kubectl apply -f k8s/one.yaml",
      [{ paths: ["k8s/one.yaml"], rewrite: { kind: "opaque" } }],
    ],
    [
      "cp -r a /tmp/copy; cd /tmp/copy; kustomize edit set image x=y; kubectl apply -k .",
      [{ ...A, edits: [{ dir: "a", args: ["set", "image", "x=y"] }] }],
    ],
    ["kind get kubeconfig > a/config; kubectl apply -k a", [{ ...A, generated: ["a/config"] }]],
    [
      "curl -sL https://u:p@example.com/x.yaml | kubectl apply -f -",
      [{ kind: "remote", address: "https://example.com/x.yaml" }],
    ],
    ["kubectl apply -k github.com/o/r/config?ref=v1", [{ kind: "remote" }]],
    ["kubectl apply -f 'k8s/o*.yaml'", [{ kind: "files", paths: ["k8s/one.yaml"] }]],
    ["kubectl apply -f 'https://example.com/x.yaml?ref=v1'", [{ kind: "remote" }]],
    ["kubectl apply -f gone.yaml", [{ kind: "files", paths: ["gone.yaml"] }]],
    ["render-it --to out/x.yaml; kubectl apply -f out/x.yaml", [{ kind: "unknown" }]],
    ["kubectl apply -k overlays/$1", [{ kind: "unknown", reason: expect.stringContaining("overlays/…") }]],
    ["helm template r chart | kubectl apply -f -", [{ kind: "helm", chart: "chart", release: "r", skipCrds: true }]],
    [
      "helm repo add j https://charts.jetstack.io; helm install c j/cert-manager",
      [{ address: "https://charts.jetstack.io/cert-manager" }],
    ],
    ["flux install --export | kubectl apply -f -", [{ address: "flux install" }]],
    ["sops -d k8s/one.yaml | kubectl apply -f -", [{ paths: ["k8s/one.yaml"], rewrite: { kind: "opaque" } }]],
    ["ko apply -f k8s", [{ paths: ["k8s"] }]],
    [
      "kubectl create secret generic s --from-literal=k=hunter2 --from-file=k8s/one.yaml --dry-run=client -o yaml | kubectl apply -f -",
      [{ objects: [{ kind: "Secret", metadata: { name: "s" }, data: { k: UNKNOWN, "one.yaml": UNKNOWN } }] }],
    ],
  ])("%s", (script, sources) => expect(sourcesOf(script)).toMatchObject(sources));

  test("a heredoc maps back to its lines", () => {
    const [source] = sourcesOf(`n=a-long-name\ncat <<EOF | kubectl apply -f -\n${manifest("$n")}data: {}\nEOF`);
    const at = source.text.text.indexOf("data: {}");
    expect(source.text.text).toContain("name: a-long-name");
    expect(source.text.spanAt(at, at + 4)).toMatchObject({ file: "hack/up.sh", line: 8, column: 1 });
  });

  test("controller-gen supplies only its own module's groups", () => {
    const files = { "api/v1/groupversion_info.go": "// +groupName=pets.example.com\npackage v1\n" };
    const [source] = sourcesOf('bin/controller-gen crd paths="./..." output:crd:dir=out; kubectl apply -f out', files);
    expect(source).toMatchObject({ kind: "unknown", groups: ["pets.example.com"] });
  });

  test("dry runs change nothing", () => {
    expect(textsOf("kubectl apply -k a --dry-run=server; helm install r chart --dry-run; kubectl diff -k a")).toEqual(
      [],
    );
  });
});

test.each([
  ["kubectl apply --server-side --validate=false -k a", { applier: "server-side", validate: false }],
  [
    "helm upgrade -i r ./chart -n x -f chart/dev.yaml --set a=b --wait --create-namespace",
    {
      applier: "helm",
      namespace: "x",
      waits: true,
      createsNamespace: true,
      sources: [{ valuesFiles: ["chart/dev.yaml"], set: [["--set", "a=b"]] }],
    },
  ],
  [
    "kubectl -n x wait --for condition=Ready pods -l app=y",
    { kind: "wait", condition: "condition=Ready", targets: [{ kind: "Pod", namespace: "x", selector: "app=y" }] },
  ],
  [
    "kubectl rollout restart deploy/a sts/b",
    {
      verb: "restart",
      targets: [
        { kind: "Deployment", name: "a" },
        { kind: "StatefulSet", name: "b" },
      ],
    },
  ],
  [
    "kubectl set image deployment.apps a app=x:1",
    { verb: "set", args: ["image", "app=x:1"], targets: [{ kind: "Deployment", name: "a" }] },
  ],
  [`kubectl patch cm a --type=merge -p '{"data":{"k":"v"}}'`, { patch: { type: "merge", body: { data: { k: "v" } } } }],
  ["flux suspend kustomization apps", { verb: "suspend", targets: [{ kind: "kustomization", name: "apps" }] }],
  ["argocd app set shop --sync-policy none", { verb: "suspend", targets: [{ kind: "application", name: "shop" }] }],
  [
    "kind create cluster --image kindest/node:v1.33.1",
    { provider: "kind", kubernetesVersion: "1.33", cluster: "kind-kind" },
  ],
  ["terraform -chdir=x apply", { kind: "unknown" }],
  ["sleep 2m; kubectl exec x -- true", { kind: "sleep", seconds: 120, thenUses: true }],
])("%s", (script, step) => expect(planOf(script).steps).toMatchObject([step]));

describe("clusters", () => {
  const clustersOf = (script: string) =>
    planOf(script).steps.flatMap((step) => (step.kind === "apply" ? step.cluster : []));

  test("follow creation, flags, kubeconfig files and use-context", () => {
    const script = `kubectl apply -k a
      kind create cluster --name one; k3d cluster create two; kubectl apply -k a
      kubectl --context kind-one apply -k a
      kind get kubeconfig --name one | sed s/a/b/ > one.conf; KUBECONFIG=$PWD/one.conf kubectl apply -k a
      helm install r chart --kubeconfig prod.conf
      kubectl config use-context kind-one; kubectl apply -k a`;
    expect(clustersOf(script)).toEqual([
      "current context",
      "k3d-two",
      "kind-one",
      "kind-one",
      "kubeconfig prod.conf",
      "kind-one",
    ]);
  });

  test.each([
    "kind get clusters | grep -q dev || kind create cluster -n dev",
    'case "$(kind get clusters)" in *dev*) echo there ;; *) kind create cluster --name dev ;; esac',
    "kind create cluster --config - <<EOF\napiVersion: kind.x-k8s.io/v1alpha4\nname: dev\nEOF",
  ])("%s creates one", (script) => {
    expect(planOf(`${script}\nkubectl apply -k a`).steps).toMatchObject([
      { kind: "create-cluster", branches: [] },
      { cluster: "kind-dev", after: [0] },
    ]);
  });

  test("set-context sets the namespace", () => {
    expect(planOf("kubectl config set-context --current --namespace=x; kubectl apply -k a").steps[0]).toMatchObject({
      namespace: "x",
    });
  });
});

test.each([
  "kubectl create secret generic s --from-literal=k=hunter2 --from-literal j=hunter2",
  "kubectl create secret docker-registry s --docker-password hunter2",
  "P=hunter2; helm install r chart --set db.pw=$P,b=$P --set-string=c=$P --password=$P",
  `kubectl patch secret s -p '{"stringData":{"k":"hunter2"}}' --token hunter2`,
  "kubectl patch secret s -p'k: hunter2'",
  "kubectl set env deploy/a DSN=hunter2",
  "kubectl apply -f 'https://me:hunter2@example.com/x.yaml?token=hunter2'",
  "mytool deploy -phunter2 hunter2",
])("no secret shows in %s", (script) => {
  expect(textsOf(script)).toEqual([expect.not.stringContaining("hunter2")]);
});
