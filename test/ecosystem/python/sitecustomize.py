"""Lets conda-forge's jsii 1.85 run packages that were generated for a later one. Python loads this at start-up."""
import sys
import types
import typing

import typeguard

checks = types.ModuleType("jsii._type_checking")
checks.cached_type_hints = typing.get_type_hints
checks.check_type = typeguard.check_type
sys.modules[checks.__name__] = checks

# A later jsii imports a submodule when one of its types arrives.
import cdk8s_plus_28.k8s
