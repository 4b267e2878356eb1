"""The miners and `association_rules`, under the name of the module that holds them in mlxtend."""

from tallyset.mlxtend._itemsets import apriori, fpgrowth, fpmax, hmine
from tallyset.mlxtend._rules import association_rules

__all__ = ["apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]
