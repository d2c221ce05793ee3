import torpor
from kotal_validator.claims import SIGNERS
from kotal_validator.models import Validator
from kotal_validator.reconcile import protect, reconcile
from torpor.kinds import CONFIG_MAP, PERSISTENT_VOLUME_CLAIM, STATEFUL_SET

operator = torpor.Operator("kotal-validator")

operator.reconciler(
    Validator,
    owns=[CONFIG_MAP, PERSISTENT_VOLUME_CLAIM, STATEFUL_SET],
    exclusive=SIGNERS,
    fallback=protect,
)(reconcile)

handle = operator.function()
