"""Checks what each source in src/ may include.

1. A file includes only files of its own layer and of those below it.
2. Rules are pure: they include nothing that reaches files, processes, threads or the network.
3. A feature's headers are private to it, except api.h, rules/*.h and those listed in PUBLIC.
4. No two headers define a type of the same name, since the linker would mix their members.

A unit test may include anything, so that it can state its case as a user would write it.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the lowest layer up. A file belongs to the first layer with a pattern that it matches.
LAYERS = {
    "base": r"base/",
    "plumbing": r"(net|schema|sql|blobs|tables)/",
    "rules": r"(model|engine|scheduler|features/\w+/rules)/",
    "formats": r"(config|reports|source)/|features/\w+/(\w*settings|secret_files)\.",
    "services": r"(store|adapters|executors|controller|api)/"
    r"|features/\w+/(?!cli/|\w*routes\.cc)|server/(?!cli/)",
    "routes": r"features/\w+/\w*routes\.cc",
    "programs": r"(cli|runner|apps|server/cli|features/\w+/cli)/|features/\w+\.",
}
# The runner is a small static program, which has no database and no server in it.
FOR_THE_RUNNER = r"(base|net|schema|tables|model|reports|source|adapters|runner)/|\w+/\w+/rules/"
IMPURE = (
    r"base/(cgroup|digest_cache|files|process|thread_pool|async_calls)\.h|(net|sql|blobs)/"
    r"|fstream|iostream|cstdio|thread|mutex|unistd\.h|fcntl\.h|sys/"
)
# These hold only plain settings, so rules may use them.
PURE_SETTINGS = ("blobs/s3_settings.h", "net/outgoing_settings.h")
# The headers that each feature offers to the rest of the program, beside api.h and rules/*.h.
# Keep this short. A store belongs here only if its table is meant to be shared.
PUBLIC = {
    "audit": ["audit", "audit_store", "config_audit"],
    "auth": ["auth_routes", "authenticator", "cookies", "settings", "tokens"],
    "autoscaling": ["capacity_store", "capacity_watch", "metrics", "settings"],
    "certification": ["certificate_store", "certify", "envelope", "keys", "cli/signed_files"],
    "clusters": ["cluster_state"],
    "dora": ["recording"],
    "exports": ["cli/actions_export", "cli/run_export"],
    "flakes": ["flake_report", "history_store"],
    "git_access": ["git_sources", "settings"],
    "images": ["scan_store"],
    "indicators": ["fact_store"],
    "notifications": ["enqueue", "outbox_relay", "report_text", "settings"],
    "quarantine": ["quarantines"],
    "quotas": ["kueue_import"],
    "recovery": ["cli/view"],
    "reuse": ["pack_files"],
    "runs": ["run_owners", "cli/run_client", "cli/summary", "cli/wording"],
    "sample": ["sample_data"],
    "schedules": ["schedules"],
    "secrets": ["key_check", "secret_store", "vault"],
    "selection": ["failure_store", "cli/changes"],
    "simulation": ["scenario_file"],
    "submission": ["cli/embedded_run", "cli/remote_run", "cli/source_upload", "cli/submissions"],
    "tracing": ["trace"],
    "triage": ["descriptions", "run_triage", "cli/view"],
}


def layer_of(file: str) -> int:
    for level, pattern in enumerate(LAYERS.values()):
        if re.match(pattern, file):
            return level
    raise SystemExit(f"src/{file} is in no layer; add its folder to tools/check_layers.py")


def is_private(header: str, user: str) -> bool:
    """Returns whether `header` is private to a feature that `user` is not part of."""
    found = re.fullmatch(r"features/(\w+)/(.+)\.h", header)
    # The files directly in features/ join the features into a program, so they may use any header.
    if not found or re.match(rf"features/({found[1]}/|\w+\.)", user):
        return False
    feature, name = found.groups()
    return not (name == "api" or name.startswith("rules/") or name in PUBLIC.get(feature, []))


def faults_of(file: str, text: str) -> Iterator[str]:
    names = list(LAYERS)
    own = layer_of(file)
    for quote, used in re.findall(r'^#include (["<])(.+?)[">]', text, re.MULTILINE):
        if names[own] == "rules" and re.match(IMPURE, used) and used not in PURE_SETTINGS:
            yield f"rules do no I/O, so they may not use {used}"
        if quote == "<" or used.endswith(".inc") or used == "features/registry.h":
            continue
        if layer_of(used) > own:
            yield f"{names[own]} may not use {used}, which is in {names[layer_of(used)]}"
        if is_private(used, file):
            yield f"{used} is private to its feature"
        if file.startswith(("runner/", "adapters/")) and not re.match(FOR_THE_RUNNER, used):
            yield f"the runner may not use {used}"


def repeated_types(texts: dict[str, str]) -> Iterator[str]:
    first: dict[str, str] = {}
    for file, text in texts.items():
        namespace = ""
        pattern = r"^namespace ([\w:]+) \{|^(?:struct|class|enum class) (\w+)[^;(\n]*\{"
        for opened, name in re.findall(pattern, text if file.endswith(".h") else "", re.MULTILINE):
            namespace = opened or namespace
            if name and (other := first.setdefault(f"{namespace}::{name}", file)) != file:
                yield f"src/{file}: {name} is also defined in {other}"


def main() -> int:
    texts = {
        str(source.relative_to("src")): source.read_text()
        for source in sorted([*Path("src").rglob("*.cc"), *Path("src").rglob("*.h")])
        if not source.name.endswith(("_test.cc", "testing.h"))
    }
    faults = [f"src/{file}: {fault}" for file in texts for fault in faults_of(file, texts[file])]
    faults += repeated_types(texts)
    faults += [
        f"tools/check_layers.py: PUBLIC lists {header}, which does not exist"
        for feature, names in PUBLIC.items()
        for name in names
        if (header := f"features/{feature}/{name}.h") not in texts
    ]
    print(*faults, sep="\n", end="\n" if faults else "")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
