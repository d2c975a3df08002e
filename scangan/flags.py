"""Command-line flags, derived from requests."""

import argparse
import dataclasses
from collections.abc import Mapping
from typing import Any, Literal, NoReturn, get_args, get_origin

from plumbing.options import is_list, main_type, options_of


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


class _Extend(argparse.Action):
    """Adds a repeated flag's values to the earlier ones, after `const` if there is one."""

    def __call__(
        self, parser: object, namespace: argparse.Namespace, values: Any, flag: object = None
    ) -> None:
        before = getattr(namespace, self.dest, [])
        setattr(
            namespace, self.dest, before + [self.const] * (bool(before) and self.const is not None) + values
        )


def _arguments(field: dataclasses.Field) -> dict[str, Any]:
    """Describe a flag to argparse. Its values stay text, for the request to check."""
    kind, metavar = main_type(field), field.metadata["metavar"]
    if kind is bool:
        return {"action": "store_true" if field.default is False else argparse.BooleanOptionalAction}
    if get_origin(kind) is Literal:
        return {"metavar": "|".join(get_args(kind))}
    if get_origin(kind) is tuple:
        return {"nargs": len(get_args(kind)), "metavar": tuple(metavar.split())}
    if is_list(field):
        return {
            "nargs": "+",
            "action": _Extend,
            "const": field.metadata.get("between_uses"),
            "metavar": metavar,
        }
    return {"metavar": metavar}


def parser_for(requests: Mapping[str, type], description: str | None) -> Parser:
    """Make a parser with a flag for each option, grouped by the jobs that take it."""
    parser = Parser(description=description, argument_default=argparse.SUPPRESS)
    uses: dict[str, dict[str, dataclasses.Field]] = {}
    for job, request in requests.items():
        for name, field in options_of(request).items():
            uses.setdefault(name, {})[job] = field
    groups = {title: parser.add_argument_group(title) for title in ("for several jobs", *requests)}
    for name, fields in uses.items():
        (job, field), helps = (
            next(iter(fields.items())),
            {one.metadata["help"]: job for job, one in fields.items()},
        )
        text = "; ".join(f"[{job}] " * (len(helps) > 1) + help for help, job in helps.items())
        if field.metadata.get("positional"):
            parser.add_argument(name, help=text, metavar=field.metadata["metavar"], nargs="+")
        else:
            group = groups[job if len(fields) == 1 else "for several jobs"]
            group.add_argument(f"--{name}", help=text.replace("%", "%%"), **_arguments(field))
    return parser
