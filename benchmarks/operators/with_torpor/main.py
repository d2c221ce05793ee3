"""The Server operator as a Torpor function."""

import torpor
from benchmarks.operators.children import GROUP, build_children
from torpor.kinds import CONFIG_MAP, PERSISTENT_VOLUME_CLAIM, STATEFUL_SET


class ServerSpec(torpor.Model):
    image: str
    network: str
    storage: str


class Server(torpor.Resource):
    kind = torpor.Kind(f"{GROUP}/v1", "Server")
    spec: ServerSpec


class ServerStatus(torpor.Model):
    ready_replicas: int


operator = torpor.Operator("server")


@operator.reconciler(Server, owns=[CONFIG_MAP, PERSISTENT_VOLUME_CLAIM, STATEFUL_SET])
def reconcile(server: Server, ctx: torpor.Context) -> ServerStatus:
    *_, stateful_set = ctx.apply(*build_children(server.metadata.name, **server.spec.model_dump()))
    return ServerStatus(ready_replicas=stateful_set.get("status", {}).get("readyReplicas", 0))


handle = operator.function()
