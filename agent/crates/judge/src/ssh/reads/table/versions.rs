//! Which version of a program is installed. Each program is listed under the spellings that it knows.

use super::*;

pub(super) const READS: &[Read] = &[
    status(&[
        "python", "python2", "python2.7", "python3", "python3.6", "python3.7", "python3.8",
        "python3.9", "python3.10", "python3.11", "python3.12", "python3.13", "python3.14", "pypy3",
        "pip", "pip3", "pipx", "uv", "poetry", "pdm", "pipenv", "conda", "mamba", "micromamba",
        "pyenv", "virtualenv", "gunicorn", "uvicorn", "celery", "jupyter", "ansible",
        "ansible-playbook", "certbot", "supervisord", "node", "nodejs", "npm", "npx", "pnpm",
        "yarn", "bun", "deno", "pm2", "tsc", "corepack", "ruby", "gem", "bundle", "bundler",
        "rbenv", "perl", "php", "composer", "java", "javac", "mvn", "dotnet", "rustc", "cargo",
        "rustup", "swift", "elixir", "julia", "R", "Rscript", "ghc", "gcc", "g++", "cc", "c++",
        "clang", "clang++", "gfortran", "ld", "make", "gmake", "cmake", "ninja", "meson",
        "autoconf", "automake", "pkg-config", "gdb", "ldd", "nvcc", "hipcc", "mpirun", "mpicc",
        "protoc", "git", "git-lfs", "gh", "svn", "hg", "docker", "dockerd", "docker-compose",
        "podman", "buildah", "skopeo", "containerd", "ctr", "nerdctl", "crictl", "runc", "crun",
        "sysbox-runc", "sysbox-mgr", "sysbox-fs", "apptainer", "singularity", "k3s", "rke2",
        "kubelet", "incus", "virsh", "libvirtd", "qemu-img", "qemu-system-x86_64",
        "qemu-system-aarch64", "VBoxManage", "vagrant", "psql", "postgres", "pg_dump",
        "pg_restore", "pg_config", "pgbouncer", "mysql", "mysqld", "mysqldump", "mariadb",
        "mariadbd", "sqlite3", "redis-server", "redis-cli", "valkey-server", "valkey-cli",
        "mongod", "mongosh", "memcached", "etcd", "clickhouse-client", "prometheus", "promtool",
        "alertmanager", "node_exporter", "loki", "promtail", "alloy", "telegraf", "vector",
        "fluent-bit", "cloudflared", "tailscale", "tailscaled", "caddy", "aws", "terraform",
        "tofu", "packer", "vault", "consul", "nomad", "rclone", "restic", "borg", "bash", "zsh",
        "fish", "curl", "wget", "rsync", "tar", "gzip", "bzip2", "xz", "zstd", "gpg", "jq", "yq",
        "rg", "gawk", "sed", "grep", "vim", "nvim", "nano", "emacs", "screen", "htop", "ffmpeg",
        "convert", "magick", "pandoc", "ollama", "claude", "codex", "google-chrome", "chromium",
        "chromium-browser", "firefox", "systemctl", "journalctl", "apt", "apt-get", "dpkg", "rpm",
        "dnf", "yum", "apk", "pacman", "zypper", "snap", "flatpak", "brew", "nix", "nvidia-smi",
        "nvidia-ctk", "nvidia-container-cli", "sbatch", "srun", "fail2ban-client", "smartctl",
        "zfs", "btrfs", "mdadm", "ceph",
    ])
    .options(&[flags(Needed, &["--version"])])
    .syntax(WholeWords)
    .when(has_no_values)
    .examples("git --version", "dockerd --version=false"),
    // To many other programs, `-v` means "verbose", and they go on to do their work.
    status(&[
        "node", "nodejs", "npm", "npx", "pnpm", "yarn", "bun", "pm2", "tsc", "ruby", "gem",
        "bundle", "perl", "php", "php-fpm", "php7.4", "php-fpm7.4", "php8.0", "php-fpm8.0",
        "php8.1", "php-fpm8.1", "php8.2", "php-fpm8.2", "php8.3", "php-fpm8.3", "php8.4",
        "php-fpm8.4", "php8.5", "php-fpm8.5", "lua", "luajit", "mvn", "gcc", "g++", "clang", "git",
        "docker", "docker-compose", "podman", "nginx", "openresty", "apache2", "httpd", "haproxy",
        "redis-server", "redis-cli", "terraform", "ollama", "unzip",
    ])
    .options(&[flags(Needed, &["-v"])])
    .syntax(WholeWords)
    .when(has_no_values)
    .examples("perl -v", "node -v a.js"),
    status(&[
        "python", "python2", "python2.7", "python3", "python3.6", "python3.7", "python3.8",
        "python3.9", "python3.10", "python3.11", "python3.12", "python3.13", "python3.14", "pip",
        "pip3", "uv", "poetry", "conda", "pm2", "composer", "rustc", "cargo", "nvcc", "psql",
        "postgres", "pg_dump", "mysql", "mysqld", "mariadb", "nginx", "openresty", "curl", "wget",
        "tmux", "ssh", "strace", "fail2ban-client", "sinfo", "sbatch",
    ])
    .options(&[flags(Needed, &["-V"])])
    .syntax(WholeWords)
    .when(has_no_values)
    .examples("python3 -V", "echo 'drop table a' | psql -v -V"),
    status(&[
        "java", "javac", "kotlin", "scala", "ffmpeg", "ffprobe", "convert", "magick", "sqlite3",
        "xcodebuild",
    ])
    .options(&[flags(Needed, &["-version"])])
    .syntax(WholeWords)
    .when(has_no_values)
    .examples("java -version", "java -version -jar a.jar"),
    // Others take `version` for the name of a script, or change a version with it.
    status(&[
        "go", "zig", "terraform", "tofu", "packer", "vault", "consul", "nomad", "caddy", "traefik",
        "helm", "kubeadm", "kustomize", "kind", "k3d", "k9s", "etcdctl", "git", "git-lfs", "gh",
        "rclone", "restic", "cloudflared", "hugo", "incus", "virsh", "multipass", "snap", "zfs",
        "btrfs", "nvme", "supervisorctl",
    ])
    .verbs(&[verb(&["version"])])
    .options(&[flags(Plain, &["--short"])])
    .examples("git version", "npm version patch"),
    status(&["openssl"])
        .verbs(&[verb(&["version"])])
        .options(&[flags(Plain, &["-a", "-b", "-d", "-e", "-f", "-o", "-p", "-v"])])
        .examples("openssl version -a", "openssl version -engine a"),
    status(&["dotnet"])
        .options(&[flags(Needed, &["--info", "--list-sdks", "--list-runtimes"])])
        .syntax(WholeWords)
        .when(has_no_values)
        .examples("dotnet --list-runtimes", "dotnet --info a.dll"),
    status(&["php"])
        .options(&[flags(Needed, &["-m"])])
        .syntax(WholeWords)
        .when(has_no_values)
        .examples("php -m", "php -m -r a"),
];
