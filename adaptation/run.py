"""`scangan adapt`: from a request to a recogniser, its report and a list of crops to label."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, ValidationError

from adaptation.comparison import Baseline, Comparison, scores
from adaptation.graph import Graph, blended, with_weights
from adaptation.lessons import Lessons
from adaptation.material import TO_LABEL, Material
from adaptation.report import report, to_label
from adaptation.request import AdaptRequest
from adaptation.scores import Score
from inference.resuming import RunRecord, settings_of
from models.framework import load_framework
from models.onnx_files import Recogniser, find_recogniser
from models.onnx_reader import OnnxReader
from plumbing.errors import OPTION, InputError, counted, seed_or_fresh
from plumbing.fingerprints import file_digest
from plumbing.output_folder import OutputFolder
from plumbing.progress import advance, say

RECORD, CHECKPOINT = ".adapt.json", ".unfinished.onnx"
KEPT_SHARES = 1.0, 0.75, 0.5
LEAST_TRAINING_SHARE = 0.4  # of the time, however slow the rest is


class _Record(RunRecord):
    progress: float = 0.0
    finished: bool = False
    files: dict[str, tuple[str, str]] = Field(
        default_factory=dict
    )  # the name and digest of each that it wrote


@dataclass(frozen=True)
class Adaptation:
    """What a run handed over. The scores are None without labels, and for a run that was already complete."""

    reader: Path
    report: Path
    to_label: Path
    finished: bool
    before: Score | None = None
    after: Score | None = None
    verdict: str = ""


def adapt(request: AdaptRequest) -> Adaptation:
    start = time.monotonic()
    if request.reader.lower() == "aster":
        raise InputError(f"{OPTION.reader} must be ppocr or an ONNX file: ASTER is no recogniser to deploy")
    material = Material(request)
    lessons, original = Lessons(material, request), with_weights(find_recogniser(request.reader), {})
    Graph(original)  # a graph that cannot be trained is refused before anything slow
    with OutputFolder(request.output_dir) as folder:
        run = _Run(folder, settings_of(request) | {"crops": material.fingerprint}, request.seed)
        if run.record.finished:
            say(f"This run is already complete. For another, label more crops or change {OPTION.seed}.")
            return run.result()
        reader, progress = OnnxReader(original), run.record.progress
        say(f"Seed {run.record.seed}" + f", resuming at {progress:.0%}" * bool(progress))
        load_framework()
        from adaptation.tuning import Tuning

        tuning = Tuning(
            OnnxReader(find_recogniser(folder.path / CHECKPOINT)) if progress else reader, lessons, progress
        )
        measuring = time.monotonic()
        baseline = Baseline(reader, material)
        allowed, now = 60 * request.minutes * (1 - progress), time.monotonic()
        left = allowed - (now - start) - min(now - measuring, 0.1 * allowed) - 3  # to measure and write again

        def after_step(round_has_ended: bool) -> None:
            if round_has_ended and tuning.progress < 1:
                run.save(tuning.recogniser(), tuning.progress)
            advance(int(100 * tuning.progress), 100, "per cent")

        try:
            with suppress(KeyboardInterrupt):
                tuning.run(max(left, LEAST_TRAINING_SHARE * allowed), run.record.seed, after_step)
        finally:
            if tuning.steps:
                run.save(tuning.recogniser(), min(tuning.progress, 0.999))
        if not tuning.steps:
            raise KeyboardInterrupt
        tuned, share = _no_worse(original, tuning.recogniser(), baseline)
        comparison = baseline.compared_with(OnnxReader(tuned))
        summary = _summary(lessons, tuning.progress, share)
        return run.hand_over(
            original if comparison.is_worse else tuned, comparison, summary, tuning.progress == 1
        )


def _no_worse(original: Recogniser, tuned: Recogniser, baseline: Baseline) -> tuple[Recogniser, float]:
    """Keep the largest share of the change that reads the kept-back crops no worse, or else all of it.

    Among a few crops, one misreading would otherwise throw a real gain away.
    """
    for share in KEPT_SHARES:
        if not baseline.is_better_than(OnnxReader(candidate := blended(original, tuned, share))):
            return candidate, share
    return tuned, 1.0


def _summary(lessons: Lessons, progress: float, share: float) -> str:
    counts = lessons.counts
    stopped = f" It was stopped at {progress:.0%} of its time, and the same command resumes it."
    held_back = (
        f" The whole change read the kept-back crops worse, so {share:.0%} of it was kept. "
        "That choice makes their score a little too good."
    )
    notes = stopped * (progress < 1) + held_back * (share < 1)
    return (
        f"It learned from {counted(counts['labelled'], 'labelled crop')}, from its own readings of "
        f"{counts['read']:,} more, and from {counted(counts['made'], 'picture')} that ScanGAN made.{notes}"
    )


class _Run:
    """A run's files. It replaces only what it wrote itself before it was stopped, and nobody has changed."""

    def __init__(self, folder: OutputFolder, settings: dict, seed: int | None) -> None:
        self._folder, self.record = folder, _Record(seed=seed_or_fresh(seed), settings=settings)
        with suppress(OSError, ValidationError):
            earlier = _Record.model_validate_json((folder.path / RECORD).read_bytes())
            needed = [name for name, _ in earlier.files.values()] if earlier.finished else [CHECKPOINT]
            if not earlier.differences(settings, seed) and all(
                (folder.path / name).is_file() for name in needed
            ):
                self.record = earlier

    def save(self, recogniser: Recogniser, progress: float) -> None:
        self._folder.write(CHECKPOINT, recogniser.model.SerializeToString())
        self.record.progress = progress
        self._folder.write(RECORD, self.record.model_dump_json().encode())

    def _write(self, stem: str, suffix: str, content: bytes) -> None:
        name, digest = self.record.files.get(stem, ("", ""))
        if not ((path := self._folder.path / name).is_file() and file_digest(path) == digest):
            name = self._folder.claim(stem, suffix)
        self._folder.write(name, content)
        self.record.files[stem] = name, file_digest(self._folder.path / name)

    def hand_over(
        self, recogniser: Recogniser, comparison: Comparison, summary: str, finished: bool
    ) -> Adaptation:
        self._write("reader", ".onnx", recogniser.model.SerializeToString())
        self._write("dict", ".txt", "".join(f"{one}\n" for one in recogniser.dictionary).encode())
        self._write("report", ".html", report(comparison, summary).encode(errors="replace"))
        self._write(TO_LABEL, ".tsv", to_label(comparison).encode("utf-8-sig"))  # or Excel misreads accents
        self.record.finished = finished
        self._folder.write(RECORD, self.record.model_dump_json().encode())
        if finished:
            (self._folder.path / CHECKPOINT).unlink()
        before, after = scores(comparison.held) if comparison.held else (None, None)
        say(
            "\n".join(
                [summary, *([f"Before: {before}", f"After:  {after}"] if before else []), comparison.verdict]
            )
        )
        result = self.result(before, after, comparison.verdict)
        say(f"Wrote {result.reader}, with {result.report.name} and {result.to_label.name}")
        return result

    def result(
        self, before: Score | None = None, after: Score | None = None, verdict: str = ""
    ) -> Adaptation:
        reader, page, rows = (
            self._folder.path / self.record.files[stem][0] for stem in ("reader", "report", TO_LABEL)
        )
        return Adaptation(reader, page, rows, self.record.finished, before, after, verdict)
