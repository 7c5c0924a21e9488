"""Nodes and pods as kubectl prints them."""

GROUP = "autoscaling.k8s.io/nodegroup"


def node(name, group="a", cpu="4", memory="16Gi", pods="110", labels=None, notes=None, **spec):
    room = {"cpu": cpu, "memory": memory, "pods": pods} | spec.pop("other", {})
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {GROUP: group} | (labels or {}),
            "annotations": notes or {},
        },
        "spec": spec,
        "status": {
            "capacity": room,
            "allocatable": room,
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def pod_spec(cpu, memory="1Mi", port=None, other=None, **spec):
    requests = {"cpu": cpu, "memory": memory} | (other or {})
    container = {"name": "it", "image": "none", "resources": {"requests": requests}}
    if port:
        container["ports"] = [{"containerPort": port, "hostPort": port}]
    return {"containers": [container], **spec}


def pod(on=None, cpu="1", owner="ReplicaSet", space="apps", metadata=None, **spec):
    owners = [{"kind": owner, "name": "it", "controller": True}] if owner else []
    return {
        "kind": "Pod",
        "metadata": {"name": "it", "namespace": space, "ownerReferences": owners}
        | (metadata or {}),
        "spec": pod_spec(cpu, **spec) | ({"nodeName": on} if on else {}),
        "status": {"phase": "Running" if on else "Pending"},
    }
