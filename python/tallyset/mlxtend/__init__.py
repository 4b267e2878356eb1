"""mlxtend's frequent-pattern functions on tallyset's engine: add a prefix to the imports.

    from tallyset.mlxtend.frequent_patterns import association_rules, fpgrowth
    from tallyset.mlxtend.preprocessing import TransactionEncoder

This module has all of their names too. docs/from-mlxtend.md lists the few differences.
"""

from typing import TYPE_CHECKING, Any

from tallyset.mlxtend._itemsets import apriori, fpgrowth, fpmax, hmine
from tallyset.mlxtend._rules import association_rules

if TYPE_CHECKING:
    from tallyset.mlxtend._encoder import TransactionEncoder

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]


def __getattr__(name: str) -> Any:
    # The encoder loads scikit-learn, which takes longer than most mining does.
    if name == "TransactionEncoder":
        from tallyset.mlxtend._encoder import TransactionEncoder

        return TransactionEncoder
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
