"""`report.html` and `to_label.tsv`."""

from collections.abc import Sequence
from html import escape

from adaptation.comparison import Comparison, Pair, scores
from plumbing.crops import no_higher
from plumbing.labels import GUESS, as_cell
from plumbing.pages import image, page, quoted, table

MOST_SHOWN, TO_LABEL, SHOWN_HEIGHT = 200, 100, 48


def worth_labelling(comparison: Comparison) -> list[Pair]:
    """Choose the unlabelled crops of which the recogniser is least sure, or which it now reads otherwise."""

    def sureness(pair: Pair) -> float:
        return pair.after.confidence * (1 + pair.before.confidence * (pair.before.text == pair.after.text))

    return sorted(comparison.unlabelled, key=sureness)[:TO_LABEL]


def _guess(pair: Pair, comparison: Comparison) -> str:
    return (pair.before if comparison.is_worse else pair.after).text


def to_label(comparison: Comparison) -> str:
    """Write the list to fill in. Its column of labels is empty, so that a guess never passes for one."""
    pairs = [pair for pair in worth_labelling(comparison) if pair.sample.name.isprintable()]
    rows = (f"./{pair.sample.name}\t{as_cell(_guess(pair, comparison))}\t\n" for pair in pairs)
    return f"path\t{GUESS}\ttext\n" + "".join(rows)


def _crop(pair: Pair) -> list[str]:
    return [image(no_higher(pair.sample.picture, SHOWN_HEIGHT)), escape(pair.sample.name)]


def _changes(pairs: Sequence[Pair]) -> str:
    changed = [pair for pair in pairs if pair.before.text != pair.after.text]
    rows = []
    for pair in changed[:MOST_SHOWN]:
        label, readings = pair.sample.label, (pair.before, pair.after)
        kinds = [("right" if pair.is_right(one) else "wrong") if label else "" for one in readings]
        rows.append(
            [
                *_crop(pair),
                *map(quoted, (one.text for one in readings), kinds, strict=False),
                quoted(label or ""),
            ]
        )
    shown = f", and the first {MOST_SHOWN} are shown" * (len(changed) > MOST_SHOWN)
    shown_rows = table(("Crop", "File", "Before", "After", "Label"), rows) if rows else ""
    return f"<p>Of {len(pairs):,} readings, {len(changed):,} changed{shown}.</p>{shown_rows}"


def _accuracies(pairs: Sequence[Pair]) -> str:
    named = zip(("Before", "After"), scores(pairs), strict=True)
    rows = [[name, str(score), f"{score.exact / score.count:.1%}"] for name, score in named]
    return table(("", "Right, on letters and digits and case-blind", "Exact"), rows)


def report(comparison: Comparison, summary: str) -> str:
    parts = [f'<p class="verdict">{escape(comparison.verdict)}</p><p>{escape(summary)}</p>']
    if comparison.held:
        parts += [
            "<h2>Accuracy</h2><p>These labelled crops were kept back: nothing was learned from them. If you "
            "labelled mostly the hard crops, both figures are lower than they will be in use.</p>",
            _accuracies(comparison.held),
        ]
    parts += [
        "<h2>Ordinary words</h2><p>A recogniser that specialises forgets a little. These are scene-text "
        "pictures that ScanGAN drew, of other texts than yours.</p>",
        _accuracies(comparison.ordinary),
        "<h2>Readings that changed</h2><p>These are of kept-back crops, and then of unlabelled ones.</p>",
        _changes(comparison.held + comparison.unlabelled),
    ]
    if pairs := worth_labelling(comparison):
        parts += [
            "<h2>Crops worth labelling</h2><p>Type their texts into the column <i>text</i> of the list "
            "beside this report, and run the same command again.</p>",
            table(
                ("Crop", "File", "Guess"), [[*_crop(one), quoted(_guess(one, comparison))] for one in pairs]
            ),
        ]
    return page("Your recogniser", parts)
