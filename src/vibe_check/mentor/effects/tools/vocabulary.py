"""Kinds of argument that several tools share. A table's pattern names one as `<disk>`."""

import re

_WORD_IN_NAME = r"(?:.*[^a-z])?(?:{})(?:[^a-z].*)?"
_DEVICE = r"/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk|md[\d/]|dm-\d|mapper/|a?da\d|\w*vg\w*/).*"
_COMMON_PROCESS = (
    r"node|nodejs|bun|deno|npm|npx|python[\d.]*|java|ruby|php|dotnet|perl|bash|zsh|sh|pwsh|powershell|tmux|ssh"
    r"|code|cursor|electron|claude|codex|terminal|(?:google )?chrome|chromium|firefox|safari|msedge|docker"
)

CLASSES = {
    "any": r".+",
    "computed": r"(?:\$\(|`).*",
    "unfiltered-list": r"(?:\$\(|`)(?!.*(?:\s-\w*f\b|--filter|grep|compose|cat\b|head\b|…|\s-\w*l\b)).*",
    "every-process": r"-?1",
    "match-all": r"\.[*+]?|\^|",
    "drastic-shell": r"(?:.*[\s;&])?(?:rm\s+-\w*r|mkfs|dd\s+.*of=/dev/|reboot|shutdown|poweroff).*",
    "saved-plan": r"[^=]*plan[^=]*|[^=]+\.out",
    "local-path": r"[./~].*|file://.*",
    "disk": _DEVICE + r"|\\\\\.\\PhysicalDrive\d+",
    "system-disk": r"/dev/(?:[shv]da|xvda|nvme0n1|mmcblk0|r?disk0)(?:[ps]?\d+)?",
    "system-folder": r"/|/(?:bin|boot|dev|etc|home|lib|lib64|proc|root|sbin|sys|usr|var)/?",
    "loopback": r"(?:\w+://)?(?:[^/@]*@)?(?:(?:[\w.-]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1\]?)"
    r"(?:[:/].*)?",
    "url": r"(?!file:)[a-z][a-z0-9+]*://.+",
    "remote-path": r"(?:[\w.$-]+@)?[\w.${}-]{2,}:.*",
    "package": r"(?![./~]|file:|link:|workspace:|\$\(|`)(?!.*\.(?:txt|toml|lock|in|json|ya?ml)$).+",
    "production": r"(?!.*(?:non|pre)-?prod)" + _WORD_IN_NAME.format("prod|production|prd"),
    "throwaway": r"(?:test|tmp|temp|scratch)[_-].+"
    r"|.+[_-](?:test|tmp|temp|scratch)(?:[_-]?(?:db|\d+))?|test_?db",
    "test-task": r"(?!(?:build|clean|compile|install|lint|setup|gen|db|drop|reset|seed)\w*[^a-z])"
    + _WORD_IN_NAME.format("tests?|specs?|e2e|pytest|unittests?|jest|vitest|coverage"),
    "local-cluster": r"kind-.+|k3d-.+|minikube|docker-desktop|rancher-desktop|orbstack|colima",
    "vital-service": r"(?:sshd?|networking|network|networkmanager|systemd-.+|dbus|firewalld|ufw|iptables"
    r"|nftables|auditd|apparmor|fail2ban|crond?|docker|containerd|kubelet|k3s|etcd|tailscaled|nginx|apache2?"
    r"|httpd|haproxy|caddy|postgres.*|mysqld?|mariadb|mongod|redis.*|elasticsearch|rabbitmq.*|kafka)"
    r"(?:\.service|\.socket)?",
    "vital-process": r"init|systemd|launchd|sshd|dockerd|containerd|kubelet|networkmanager|xorg|windowserver"
    r"|loginwindow|(?:explorer|lsass|csrss|svchost|winlogon)(?:\.exe)?",
    "common-process": rf"(?:{_COMMON_PROCESS})(?:\.exe)?",
    "common-processes": rf"(?:\$\(|`)(?:.*\| *)?(?:pgrep|pidof|grep)(?: -[a-zA-OQ-Z]+)* "
    rf"[\"']?(?:{_COMMON_PROCESS})[\"']?"
    r"(?: *\|(?! *grep +[^- ])[^|]*)*[)`]",
    "vital-package": r"apt|dpkg|rpm|dnf|yum|pacman|bash|coreutils|libc6|glibc|musl|systemd|sudo|grub.*"
    r"|linux(?:-image.*|-generic)?|kernel.*|openssh(?:-server)?|openssl|python3?(?:-minimal)?|network-?manager"
    r"|ca-certificates|ubuntu-(?:desktop|minimal|server)|base|\*",
    "database-package": r"(?:postgresql|mysql|mariadb|mongodb|redis|elasticsearch|docker)"
    r"(?!.*(?:client|dev)).*",
}


def is_a(name: str, text: str) -> bool:
    return re.fullmatch(CLASSES[name], text, re.IGNORECASE | re.DOTALL) is not None
