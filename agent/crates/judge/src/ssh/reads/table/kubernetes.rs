//! Kubernetes, Helm and Nomad. No option here chooses another server by its address.

use super::{templates::shows_kubernetes_state, *};

pub(super) const READS: &[Read] = &[
    GET.examples("kubectl -n app get pods -o wide", "kubectl get pods -o custom-columns=A:.spec"),
    bundled(GET)
        .verbs(&[BUNDLED, GET_VERB])
        .examples("k3s kubectl get nodes", "k3s kubectl get secrets"),
    GET_WHOLE.examples("kubectl get deploy app -o yaml", "kubectl get pods,secrets -o yaml"),
    bundled(GET_WHOLE)
        .verbs(&[BUNDLED, GET_VERB])
        .examples("k3s kubectl get pods -o json", "k3s kubectl get pod/a secret/b -o json"),
    DESCRIBE.examples("kubectl describe node a", "kubectl describe pod a"),
    bundled(DESCRIBE)
        .verbs(&[BUNDLED, DESCRIBE_VERB])
        .examples("k3s kubectl describe svc a", "k3s kubectl describe svc/a pod/b"),
    DESCRIBE_WHOLE.examples("kubectl describe pod a", "kubectl describe secret a"),
    bundled(DESCRIBE_WHOLE)
        .verbs(&[BUNDLED, DESCRIBE_VERB])
        .examples("k3s kubectl describe pod a", "k3s kubectl describe Secret/a"),
    LOGS.examples("kubectl logs app --tail=-1", "kubectl logs --kubeconfig a app"),
    bundled(LOGS)
        .verbs(&[BUNDLED, LOGS_VERB])
        .examples("k3s kubectl logs app", "k3s kubectl delete logs"),
    ABOUT.examples("kubectl version --client", "kubectl cluster-info dump"),
    bundled(ABOUT)
        .verbs(&[BUNDLED, ABOUT_VERB])
        .examples("k3s kubectl cluster-info", "k3s kubectl drain a"),
    ROLLOUT.examples(
        "kubectl rollout status deploy/app",
        "kubectl rollout history deploy/app --revision 1",
    ),
    bundled(ROLLOUT)
        .verbs(&[BUNDLED, ROLLOUT_VERB, PROGRESS])
        .examples("k3s kubectl rollout history deploy/app", "k3s kubectl rollout undo deploy/app"),
    status(KUBECTL)
        .verbs(&[verb(&["config"]), verb(&["current-context", "get-clusters", "get-contexts"])])
        .options(&[valued(Plain, &["-o"])])
        .examples("kubectl config get-contexts", "kubectl config view --raw"),
    status(KUBECTL)
        .verbs(&[verb(&["auth"]).after(&[SCOPE]), verb(&["can-i", "whoami"])])
        .options(&[SCOPE, flags(Plain, &["-A", "--list"])])
        .operands(Names)
        .examples("kubectl auth can-i get pods", "kubectl auth reconcile"),
    status(&["oc"])
        .verbs(&[verb(&["projects", "status", "whoami"])])
        .examples("oc whoami", "oc whoami -t"),
    status(&["microk8s", "k0s", "minikube"])
        .verbs(&[verb(&["status"])])
        .examples("microk8s status", "microk8s reset"),
    status(&["kubeadm"])
        .verbs(&[verb(&["certs"]), verb(&["check-expiration"])])
        .examples("kubeadm certs check-expiration", "kubeadm certs renew all"),
    CRI_LISTS.examples("crictl ps -a", "crictl ps -o json"),
    bundled(CRI_LISTS)
        .verbs(&[verb(&["crictl"]), CRI_LIST])
        .examples("k3s crictl images", "k3s crictl rmi --prune"),
    logs(&["crictl"])
        .verbs(&[verb(&["logs"])])
        .options(&[
            flags(Plain, &["-f", "-p", "-t", "--follow", "--previous", "--timestamps"]),
            valued(Plain, &["--since", "--tail"]),
        ])
        .operands(Names)
        .examples("crictl logs --tail 5 a", "crictl -r a logs a"),
    files(&["crictl"])
        .verbs(&[verb(&["inspect", "inspecti", "inspectp"])])
        .options(&[valued(Plain, &["-o", "--output"])])
        .operands(Names)
        .examples("crictl inspect a", "crictl stop a"),
    status(&["ctr"])
        .verbs(&[
            verb(&[
                "c", "container", "containers", "i", "image", "images", "namespaces", "ns",
                "plugins", "snapshots", "t", "task", "tasks",
            ])
            .after(&[valued(Plain, &["-n", "--namespace"])]),
            verb(&["list", "ls"]),
        ])
        .options(&[flags(Plain, &["-q", "--quiet"])])
        .examples("ctr -n k8s.io images ls", "ctr images rm ls"),
    status(&["helm"])
        .verbs(&[verb(&["list", "ls", "history", "hist"]).after(&[HELM_SCOPE])])
        .options(&[
            HELM_SCOPE,
            flags(
                Plain,
                &[
                    "-a", "-A", "-d", "-q", "-r", "--all", "--all-namespaces", "--date",
                    "--deployed", "--failed", "--no-headers", "--pending", "--short",
                ],
            ),
            valued(Plain, &["-f", "-o", "--filter", "--max", "--output"]),
        ])
        .operands(AtMost(1))
        .examples("helm list -A", "helm rollback app"),
    // As JSON or with `--debug`, it shows the values.
    status(&["helm"])
        .verbs(&[verb(&["status"]).after(&[HELM_SCOPE])])
        .options(&[HELM_SCOPE])
        .operands(AtMost(1))
        .examples("helm status app", "helm status app -o json"),
    status(&["helm"])
        .verbs(&[verb(&["repo", "plugin"]), verb(&["list", "ls"])])
        .examples("helm repo list", "helm repo update"),
    // The manifest holds the release's secrets.
    files(&["helm"])
        .verbs(&[verb(&["get"]).after(&[HELM_SCOPE]), verb(&["values", "notes", "metadata"])])
        .options(&[
            HELM_SCOPE,
            flags(Plain, &["-a", "--all"]),
            valued(Plain, &["-o", "--output", "--revision"]),
        ])
        .operands(AtMost(1))
        .examples("helm get values app", "helm get manifest app"),
    NOMAD.examples("nomad status", "nomad status -address=a"),
    NOMAD
        .verbs(&[
            verb(&["alloc", "deployment", "eval", "job", "node", "server"]),
            verb(&["status", "list", "members"]),
        ])
        .examples("nomad job status app", "nomad job stop app"),
    logs(&["nomad"])
        .verbs(&[verb(&["alloc"]), verb(&["logs"])])
        .options(&[
            flags(Plain, &["-f", "-job", "-stderr", "-stdout", "-tail"]),
            valued(Plain, &["-n", "-namespace", "-task"]),
        ])
        .syntax(WholeWords)
        .operands(AtMost(2))
        .examples("nomad alloc logs -stderr a", "nomad alloc exec a id"),
];

const KUBECTL: &[&str] = &["kubectl", "oc", "microk8s.kubectl"];
const BUNDLED: Verb = verb(&["kubectl"]);

/// The same row for a distribution that holds the program as a subcommand.
const fn bundled(row: Read) -> Read {
    Read { programs: &["k3s", "k0s", "microk8s"], ..row }
}

const SCOPE: Options<Role> =
    valued(Plain, &["-n", "--namespace", "--context", "--request-timeout"]);
const SELECTION: List = &[
    SCOPE,
    flags(
        Plain,
        &[
            "-A", "-w", "--all-namespaces", "--containers", "--ignore-not-found", "--no-headers",
            "--show-capacity", "--show-events", "--show-kind", "--show-labels", "--sum", "--watch",
            "--watch-only",
        ],
    ),
    valued(
        Plain,
        &[
            "-l", "-L", "--chunk-size", "--field-selector", "--label-columns", "--selector",
            "--sort-by",
        ],
    ),
    valued(Checked, &["-o", "--output"]),
];

const GET_VERB: Verb = verb(&["get", "top"]).after(SELECTION);
const GET: Read =
    status(KUBECTL).verbs(&[GET_VERB]).options(SELECTION).operands(Names).when(shows_only_state);
const GET_WHOLE: Read = Read { profile: files(KUBECTL).profile, ..GET }.when(shows_no_secret);

const DESCRIBE_VERB: Verb = verb(&["describe"]).after(&[SCOPE]);
const DESCRIBE: Read = GET.verbs(&[DESCRIBE_VERB]).when(describes_no_environment);
const DESCRIBE_WHOLE: Read = GET_WHOLE.verbs(&[DESCRIBE_VERB]);

const LOGS_VERB: Verb = verb(&["logs"]).after(&[SCOPE]);
const LOGS: Read = logs(KUBECTL)
    .verbs(&[LOGS_VERB])
    .options(&[
        SCOPE,
        flags(
            Plain,
            &[
                "-f", "-p", "--all-containers", "--all-pods", "--follow", "--ignore-errors",
                "--prefix", "--previous", "--timestamps",
            ],
        ),
        valued(
            Plain,
            &[
                "-c", "-l", "--container", "--limit-bytes", "--max-log-requests",
                "--pod-running-timeout", "--selector", "--since", "--since-time", "--tail",
            ],
        ),
    ])
    .operands(Names);

const ABOUT_VERB: Verb =
    verb(&["api-resources", "api-versions", "cluster-info", "events", "version"]).after(&[SCOPE]);
const ABOUT: Read = status(KUBECTL)
    .verbs(&[ABOUT_VERB])
    .options(&[
        SCOPE,
        flags(
            Plain,
            &[
                "-A", "-w", "--all-namespaces", "--client", "--namespaced", "--no-headers",
                "--short", "--watch",
            ],
        ),
        valued(Plain, &["--api-group", "--for", "--types", "--verbs"]),
        valued(Checked, &["-o", "--output"]),
    ])
    .when(reads_no_template);

const ROLLOUT_VERB: Verb = verb(&["rollout"]).after(&[SCOPE]);
const PROGRESS: Verb = verb(&["status", "history"]).after(&[SCOPE]);
const ROLLOUT: Read = status(KUBECTL)
    .verbs(&[ROLLOUT_VERB, PROGRESS])
    .options(&[SCOPE, flags(Plain, &["-w", "--watch"]), valued(Plain, &["--timeout"])])
    .operands(Names);

const CRI_LIST: Verb =
    verb(&["ps", "pods", "images", "img", "imagefsinfo", "stats", "statsp", "version"]);
const CRI_LISTS: Read = status(&["crictl"]).verbs(&[CRI_LIST]).options(&[
    flags(Plain, &["-a", "-q", "--all", "--digests", "--no-trunc", "--quiet"]),
    valued(Plain, &["--id", "--label", "--name", "--namespace", "--pod", "--state"]),
]);

const HELM_SCOPE: Options<Role> = valued(Plain, &["-n", "--kube-context", "--namespace"]);
const NOMAD: Read = status(&["nomad"])
    .verbs(&[verb(&["status"])])
    .options(&[
        flags(
            Plain,
            &["-all-allocs", "-allocs", "-evals", "-self", "-short", "-stats", "-verbose"],
        ),
        valued(Plain, &["-namespace"]),
    ])
    .syntax(WholeWords)
    .operands(AtMost(1));

/// The kinds of object in `pods,services NAME` or `pod/a service/b`. `None` if a pattern hides them.
fn kinds(kubectl: &Parsed<Role>) -> Option<Vec<String>> {
    let (first, others) = kubectl.operands.split_first()?;
    let typed = others.iter().filter(|it| it.text.contains('/'));
    let lists = typed.chain([first]).flat_map(|it| it.text.split(','));
    let kinds = lists.filter_map(|it| it.split('/').next()).map(str::to_lowercase);
    kubectl.operands.iter().all(|it| !it.glob).then(|| kinds.collect())
}

fn all_kinds(kubectl: &Parsed<Role>, fits: impl Fn(&str) -> bool) -> bool {
    kinds(kubectl).is_some_and(|kinds| kinds.iter().all(|kind| fits(kind)))
}

/// `-o go-template-file=…` shows a file.
fn reads_no_template(kubectl: &Parsed<Role>) -> bool {
    const FORMATS: &[&str] = &[
        "custom-columns", "go-template", "json", "jsonpath", "jsonpath-as-json", "name", "wide",
        "yaml",
    ];
    let mut formats = kubectl.values(Checked).filter_map(|it| it.text.split('=').next());
    formats.all(|format| FORMATS.contains(&format))
}

fn shows_no_secret(kubectl: &Parsed<Role>) -> bool {
    let is_secret =
        |kind: &str| ["secret", "token", "oauth"].iter().any(|word| kind.contains(word));
    reads_no_template(kubectl) && all_kinds(kubectl, |kind| !is_secret(kind))
}

/// Any field of a ConfigMap may be its content, whatever it is called.
fn shows_only_state(get: &Parsed<Role>) -> bool {
    let picks_fields = get.values(Checked).any(|it| it.text.contains('='));
    let is_config =
        |kind: &str| kind.starts_with("configmap") || kind.split('.').next() == Some("cm");
    shows_no_secret(get)
        && get.values(Checked).all(|it| shows_kubernetes_state(&it.text))
        && all_kinds(get, |kind| !(picks_fields && is_config(kind)))
}

fn describes_no_environment(describe: &Parsed<Role>) -> bool {
    const KINDS: &[&str] = &[
        "endpoints", "ep", "hpa", "ing", "ingress", "limitrange", "namespace", "namespaces",
        "netpol", "networkpolicy", "no", "node", "nodes", "ns", "pdb", "persistentvolumeclaim",
        "pvc", "quota", "resourcequota", "service", "services", "svc",
    ];
    !describe.has(Checked) && all_kinds(describe, |kind| KINDS.contains(&kind))
}
