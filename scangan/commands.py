"""The commands. Each turns its flags into keywords, and calls the API."""

import shlex
from collections.abc import Sequence
from typing import Any

import scangan
from plumbing.errors import OPTION, InputError
from plumbing.options import options_of
from plumbing.workers import one_thread_a_call
from scangan import requests
from scangan.console import on_the_console
from scangan.flags import parser_for
from scangan.studio.request import StudioRequest

# For each --infer_type, its request and the API's function.
JOBS = {
    "chosen_words": (requests.WordsRequest, "write_words"),
    "dataset": (requests.DatasetRequest, "write_dataset"),
    "edit": (requests.EditRequest, "write_edit"),
    "qr": (requests.CodeRequest, "write_codes"),
    "test_set": (requests.TestSetRequest, "run_test_set"),
}


def _keywords(request: type, arguments: Sequence[str]) -> dict[str, Any]:
    return vars(parser_for({"settings": request}, request.__doc__).parse_args(arguments))


@on_the_console()
def infer(arguments: Sequence[str]) -> None:
    kinds = {job: request for job, (request, _) in JOBS.items()}
    parser = parser_for(kinds, "Make words, datasets and QR codes from a trained model.")
    parser.add_argument("--infer_type", required=True, choices=tuple(JOBS))
    keywords = vars(parser.parse_args(arguments))
    request, function = JOBS[job := keywords.pop("infer_type")]
    if ignored := keywords.keys() - options_of(request):
        raise InputError(f"{OPTION[min(ignored)]} does not apply to {OPTION.infer_type} {job}")
    if job in ("dataset", "qr"):
        one_thread_a_call()
    getattr(scangan, function)(**keywords)


@on_the_console()
def project(arguments: Sequence[str]) -> None:
    keywords = _keywords(requests.ProjectionRequest, arguments)
    scangan.write_projection(**keywords)


@on_the_console()
def train(arguments: Sequence[str]) -> None:
    keywords = _keywords(requests.TrainingRequest, arguments)
    if not scangan.train(shlex.join(["train.py", *arguments]), **keywords):
        raise SystemExit(130)


@on_the_console()
def adapt(arguments: Sequence[str]) -> None:
    keywords = _keywords(requests.AdaptRequest, arguments)
    if not scangan.adapt(**keywords).finished:
        raise SystemExit(130)


@on_the_console()
def read(arguments: Sequence[str]) -> None:
    keywords = _keywords(requests.ReadRequest, arguments)
    one_thread_a_call()
    scangan.read(keywords.pop("pictures"), **keywords)


def studio(arguments: Sequence[str]) -> None:
    request = StudioRequest(**_keywords(StudioRequest, arguments))
    from scangan.studio.server import serve

    serve(request)
