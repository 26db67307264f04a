//! Docker, Podman and Kubernetes. No option here chooses another daemon or server by its address.

use super::*;

pub(super) const READS: &[Read] = &[
    status(DOCKER)
        .verbs(&[verb(&["ps", "images", "stats", "version", "info", "port"])])
        .options(LISTS)
        .operands(Names)
        .examples("docker ps -a --format '{{.Names}}'", "docker rm ps"),
    status(DOCKER)
        .verbs(&[
            verb(&["container", "image", "volume", "network", "service", "stack", "node"]),
            verb(&["ls", "list", "ps"]),
        ])
        .options(LISTS)
        .operands(Names)
        .examples("docker volume ls", "docker volume prune"),
    status(DOCKER)
        .verbs(&[verb(&["system"]), verb(&["df", "info"])])
        .options(LISTS)
        .examples("docker system df -v", "docker system prune"),
    status(DOCKER)
        .verbs(&[verb(&["compose"]), COMPOSE_STATE])
        .options(LISTS)
        .operands(Names)
        .examples("docker compose -f a.yml ps", "docker compose -f ps down"),
    status(&["docker-compose"])
        .verbs(&[COMPOSE_STATE])
        .options(LISTS)
        .operands(Names)
        .examples("docker-compose ps", "docker-compose up"),
    logs(DOCKER)
        .verbs(&[verb(&["logs"])])
        .options(LOGS)
        .operands(Names)
        .examples("docker logs --tail 50 app", "docker logs -H a app"),
    logs(DOCKER)
        .verbs(&[verb(&["container", "service"]), verb(&["logs"])])
        .options(LOGS)
        .operands(Names)
        .examples("docker service logs -f app", "docker service rm logs"),
    logs(DOCKER)
        .verbs(&[verb(&["compose"]), verb(&["logs"]).after(COMPOSE)])
        .options(LOGS)
        .operands(Names)
        .examples("docker compose logs app", "docker compose exec logs"),
    logs(&["docker-compose"])
        .verbs(&[verb(&["logs"]).after(COMPOSE)])
        .options(LOGS)
        .operands(Names)
        .examples("docker-compose logs", "docker-compose rm logs"),
    status(&["kubectl"])
        .verbs(&[
            verb(&["get", "top"]).after(&[KUBECTL_SCOPE]),
            verb(&[
                "po", "pod", "pods", "no", "node", "nodes", "svc", "service", "services", "deploy",
                "deployment", "deployments", "ns", "namespaces", "events", "ingress", "jobs",
            ])
            .after(KUBECTL_GET),
        ])
        .options(KUBECTL_GET)
        .operands(Names)
        .when(shows_no_whole_object)
        .examples("kubectl -n app get pods -o wide", "kubectl get pods -o custom-columns=A:.spec"),
    logs(&["kubectl"])
        .verbs(&[verb(&["logs"]).after(&[KUBECTL_SCOPE])])
        .options(&[
            KUBECTL_SCOPE,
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
        .operands(Names)
        .examples("kubectl logs -f app --tail=-1", "kubectl logs --kubeconfig a app"),
];

const DOCKER: &[&str] = &["docker", "podman"];
const COMPOSE: List =
    &[valued(Plain, &["-f", "-p", "--file", "--profile", "--project-directory", "--project-name"])];
const COMPOSE_STATE: Verb = verb(&["ps", "ls", "images", "top", "version"]).after(COMPOSE);
const LISTS: List = &[
    flags(
        Plain,
        &[
            "-a", "-l", "-p", "-q", "-s", "-v", "--all", "--digests", "--external", "--latest",
            "--no-reset", "--no-resolve", "--no-stream", "--no-trunc", "--noheading", "--orphans",
            "--pod", "--quiet", "--services", "--short", "--size", "--tree", "--verbose",
        ],
    ),
    valued(Plain, &["-f", "-n", "--filter", "--last", "--sort", "--status"]),
    valued(Text, &["--format"]),
];
const LOGS: List = &[
    flags(
        Plain,
        &[
            "-f", "-l", "-t", "--color", "--details", "--follow", "--latest", "--names",
            "--no-color", "--no-log-prefix", "--no-resolve", "--no-task-ids", "--no-trunc",
            "--raw", "--timestamps",
        ],
    ),
    valued(Plain, &["-n", "--index", "--since", "--tail", "--until"]),
];

const KUBECTL_SCOPE: Options<Role> =
    valued(Plain, &["-n", "--namespace", "--context", "--request-timeout"]);
const KUBECTL_GET: List = &[
    KUBECTL_SCOPE,
    flags(
        Plain,
        &[
            "-A", "-w", "--all-namespaces", "--containers", "--ignore-not-found", "--no-headers",
            "--show-capacity", "--show-kind", "--show-labels", "--sum", "--watch", "--watch-only",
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

/// A whole object holds its environment, and so do its `spec` and its annotations.
fn shows_no_whole_object(get: &Parsed<Role>) -> bool {
    get.values(Checked).all(|output| match output.text.strip_prefix("custom-columns=") {
        Some(columns) => columns.split(',').all(is_harmless_column),
        None => matches!(output.text.as_str(), "wide" | "name"),
    })
}

fn is_harmless_column(column: &str) -> bool {
    const STARTS: &[&str] =
        &["status.", "metadata.name", "metadata.labels", "metadata.creationTimestamp"];
    const ENDS: &[&str] = &[
        ".name", ".image", ".nodeName", ".replicas", ".type", ".clusterIP", ".port", ".cpu",
        ".memory",
    ];
    let Some((_, path)) = column.split_once(':') else { return false };
    let path = path.trim_start_matches('.');
    STARTS.iter().any(|start| path.starts_with(start)) || ENDS.iter().any(|end| path.ends_with(end))
}
