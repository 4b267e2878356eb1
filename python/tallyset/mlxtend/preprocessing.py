"""`TransactionEncoder`, under the name of the module that holds it in mlxtend."""

from tallyset.mlxtend._encoder import TransactionEncoder

__all__ = ["TransactionEncoder"]
