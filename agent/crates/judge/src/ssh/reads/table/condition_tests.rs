//! Lines for the rows whose conditions are too rich for two examples.

use policy_schema::Profile;

use super::super::tests::verdict;

fn check(profiles: &[Profile], reads: &[&str], writes: &[&str]) {
    for line in reads {
        assert_eq!(verdict(line, profiles, &[]), Ok(()), "{line}");
    }
    for line in writes {
        assert!(verdict(line, profiles, &[]).is_err(), "{line}");
    }
}

#[test]
fn a_filter_or_a_viewer_only_prints_what_it_may_read() {
    check(
        &Profile::ALL,
        &[
            "awk -F'\"' -v n=5 'NR > n {print $2}' /var/log/nginx/access.log",
            "ls | sed -E -e 's/a/b/' -e '$d'",
            "jq -r .version /srv/package.json",
            "rg -n error /var/log/nginx /srv/logs/app",
            "diff /etc/app.conf /etc/app.conf.bak",
        ],
        &[
            "awk 1 /inet/tcp/0/127.0.0.1/80", "awk 1 /etc/shadow", "ls | awk -f a",
            "ls | awk -v ARGC=3 1", "ls | awk \"{print $(hostname)}\"", "sed -i p /var/log/a",
            "sed p -i /var/log/a", "sed 'w /var/log/logs/a' -e p", "ls | sed -e p -e 'w a'",
            "ls | jq --rawfile a b .", "ls | python3 -m json.tool -m a", "ls | python3 -m a",
            "ls | python3", "rg a /etc", "rg a", "diff /etc /srv/etc", "xxd /var/log/a*",
            "gzip /var/log/a -c",
        ],
    );
}

#[test]
fn a_request_only_gets_from_loopback() {
    check(
        &[Profile::Network],
        &[
            "curl -fsS localhost:3000",
            "curl -skI https://127.0.0.1/ -H 'Host: example.com'",
            "curl -s 'http://[::1]:9200/_cluster/health'",
            "curl -sD - -o /dev/null -XGET localhost/",
            "wget -q --spider http://localhost/health",
        ],
        &[
            "curl example.com",
            "curl localhost example.com",
            "curl localhost.example.com",
            "curl localhost:80@example.com",
            "curl 'http://localhost#@example.com'",
            "curl 127.0.0.1.example.com",
            "curl gopher://localhost/a",
            "curl file://localhost/a",
            "curl 'localhost/{a,b}'",
            "curl -L localhost",
            "curl -d a localhost",
            "curl -O localhost/health",
            "curl -so a localhost",
            "curl -D a localhost",
            "curl -w @a localhost",
            "curl -w '%output{a}' localhost",
            "curl -H @a localhost",
            "curl -H 'X-HTTP-Method-Override: DELETE' localhost",
            "curl -A 'a\nb: c' localhost",
            "curl 'localhost/a?_method=DELETE'",
            "curl 'localhost/a?_%6dethod=DELETE'",
            "curl -x a localhost",
            "curl \"localhost/$(ls)\"",
            "wget -O a localhost",
            "wget -O- localhost:/a",
            "wget -O- 'localhost/go?to=example.com'",
            "ping -i 0 localhost",
        ],
    );
}

#[test]
fn a_request_only_asks_for_health_status_version_or_metrics() {
    let reads = [
        "", "health", "health/", "healthz", "api/v1/health-check", "_health", "-/ready", "up",
        "actuator/health/liveness", "health/live", "nginx_status", "server-status", "status.php",
        "v1.43/version", "metrics", "actuator/prometheus", "Health",
    ];
    let others = [
        "migrate", "actuator/env", ".git/config", "?action=DELETE", "health?reset=1", "health?",
        "health/reset", "migrate/up", "reset-status", "setVersion", "reset/metrics",
        "cron.php/health", "migrate?/health", "migrate#/health", "migrate;/health",
        "migrate%3f/health", "a/../health", "/example.com/health", "{migrate,a}/health",
    ];
    for client in ["curl -s", "curl -I", "wget -qO-", "wget --spider"] {
        let get = |path: &str| format!("{client} 'http://localhost:8080/{path}'");
        for path in reads {
            check(&[Profile::Network], &[&get(path)], &[]);
        }
        for path in others {
            check(&Profile::ALL, &[], &[&get(path)]);
        }
        for header in ["Authorization: Bearer a", "X-Api-Key: a", "Cookie: a=1"] {
            check(&Profile::ALL, &[], &[&format!("{} --header '{header}'", get("health"))]);
        }
    }
    check(&Profile::ALL, &[], &["curl localhost/health localhost/seed", "curl a:b@localhost/"]);
}

#[test]
fn a_format_shows_state_and_no_environment() {
    check(
        &[Profile::Status],
        &[
            "docker inspect -f '{{range .NetworkSettings.Networks}}{{.IPAddress}} {{end}}' a",
            "docker inspect --format='{{(index (index .NetworkSettings.Ports \"80/tcp\") 0).HostPort}}' a",
            "docker inspect -f '{{range $k, $v := .Mounts}}{{$v.Source}}{{\"\\n\"}}{{end}}' a",
            "kubectl get deploy,sts,cm -A",
            "kubectl get pods -o jsonpath='{.items[*].status.phase}'",
            "kubectl get pods -o jsonpath='{range .items[*]}{.metadata.name}{\"\\n\"}{end}'",
            "tmux ls -F '#S: #{session_windows}'",
        ],
        &[
            "docker inspect a",
            "docker inspect -f '{{json .}}' a",
            "docker inspect -f '{{$a := $}}{{$a}}' a",
            "docker inspect -f '{{$.Config}}' a",
            "docker inspect -f '{{.Id}}' -f '{{.Config}}' a",
            "docker inspect -f '{{print \"}}\" .Config}}' a",
            "docker inspect -f '{{(.).Config}}' a",
            "kubectl get pods -o jsonpath='{.items[0]}'",
            "kubectl get pods -o jsonpath='{range .items[*]}{@}{end}'",
            "kubectl get cm a -o jsonpath='{.data.name}'",
            "kubectl -o yaml get pods",
            "kubectl get pods -o jsonpath-file=a",
            "kubectl get --raw /api",
            "kubectl get secre?s",
            "tmux ls ';' kill-server",
            "tmux -L 'a;' ls",
            "tmux ls -F '#{E:a}'",
        ],
    );
}
