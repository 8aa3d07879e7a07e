"""`castlist evaluate pairs`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from castlist.cli.console import progress_bars, say, show, show_json, show_table
from castlist.cli.embed import JointOption, WhereOption, check_output
from castlist.cli.list_pairs import FACES, VOICES, MetaOption
from castlist.cli.options import Device, DeviceOption, JsonOption, ModelsOption
from castlist.core.errors import UsageError
from castlist.core.extras import require_extra


def _file(purpose: str) -> Any:
    return typer.Option(metavar="FILE", dir_okay=False, help=purpose)


def pairs(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FEATURES.npz|PAIRS.csv|LIST",
            dir_okay=False,
            help="Pairs with `identity` and `video`, or a trial list of PINs or FAME.",
        ),
    ],
    joint: JointOption = None,
    match: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMNS",
            help="Negatives agree in these: `gender,age`, or G, N, A, GN, GNA. Repeat it for more.",
        ),
    ] = None,
    seen: Annotated[
        bool, typer.Option("--seen", help="New videos of people in training: seen-heard.")
    ] = False,
    where: WhereOption = None,
    training: Annotated[
        Path | None, _file("The training pairs, for vectors or scores from another program.")
    ] = None,
    against: Annotated[
        Path | None, _file("Another model's features, or scores: adds the paired gain in AUC.")
    ] = None,
    report: Annotated[Path | None, _file("Write an HTML report, with plots.")] = None,
    voices: Annotated[list[Path] | None, VOICES] = None,
    faces: Annotated[Path | None, FACES] = None,
    meta: MetaOption = None,
    scores: Annotated[
        Path | None, _file("A list's `key distance` lines, instead of --joint.")
    ] = None,
    truth: Annotated[Path | None, _file("A FAME list's labels, as `key 1` or `key 0`.")] = None,
    write_scores: Annotated[Path | None, _file("Write a list's `key distance` lines.")] = None,
    as_json: JsonOption = False,
    models: ModelsOption = None,
    device: DeviceOption = Device.auto,
) -> None:
    """Score how well faces and voices find each other."""
    from castlist.evaluate import pairs_table, trial_lists
    from castlist.evaluate.listed import Benchmark
    from castlist.evaluate.overlap import Protocol
    from castlist.evaluate.pairs import Evaluation, evaluate_pairs
    from castlist.joint.card import Seen
    from castlist.joint.corpora import Corpus
    from castlist.joint.features import Features
    from castlist.joint.inputs import as_features, read_pairs
    from castlist.joint.model import JointModel
    from castlist.models.folder import Models

    if report:
        require_extra("plots", "--report", "matplotlib", "sklearn")
    for output in filter(None, (report, write_scores)):
        check_output(output, source, training, against, meta, scores, truth)
    protocol: Protocol = "seen-heard" if seen else "unseen-unheard"
    folder = Models(models, device)
    folder.check_device()
    model = JointModel.load(joint, device) if joint else None
    card, features = model.card if model else None, None
    met = card.seen if card else Seen()
    if training:
        met |= Seen.of(read_pairs(training).columns, clips=())
    with progress_bars() as progress:
        if not trial_lists.is_trial_list(source):
            if voices or faces or meta or scores or truth or write_scores:
                raise UsageError(f"{source} is no trial list, and those options are for one")
            given = read_pairs(source, where or ())
            given.columns.require("identity", "evaluation")
            if not (model or isinstance(given, Features)):
                raise UsageError("a pair list needs a model: give --joint DIR")
            features = as_features(given, folder, model, progress)
            rival = read_pairs(against, where or ()) if against else None
            if not isinstance(rival, Features | None):
                raise UsageError("--against takes what `embed --joint` wrote")
            card = features.card
            evaluation = evaluate_pairs(features, match or (), protocol, met, rival, progress)
        else:
            if match or where or bool(joint) == bool(scores):
                raise UsageError(
                    "a trial list takes --joint or --scores, and no --match or --where"
                )
            trials = trial_lists.read_trial_list(source)
            labelled = truth or trials.same is not None
            if not labelled and (report or not write_scores):
                raise UsageError("a FAME list has no labels: give --truth, or only --write-scores")
            corpus = Corpus(voices or [source.parent], faces or source.parent, meta)
            benchmark = Benchmark(trials, corpus)
            checked = benchmark.check(protocol, met)  # before any costly work
            if model:
                tried = benchmark.features(model, folder, progress)
                checked = benchmark.check(protocol, met, tried.clips())
                distances = benchmark.distances(tried)
            elif scores:
                distances = trial_lists.read_numbers(scores, trials.keys)
            if write_scores:
                trial_lists.write_scores(write_scores, trials.keys, distances)
                say(f"Wrote {len(distances)} scores to {write_scores}")
            if not labelled:
                say(pairs_table.checks(checked))
                return
            evaluation = Evaluation(
                protocol, checked, [benchmark.verify(distances, truth, against)]
            )
    if as_json:
        show_json(asdict(evaluation))
    else:
        show(pairs_table.summary(evaluation))
        show_table(*pairs_table.table(evaluation))
    if report:
        from castlist.evaluate.pairs_report import write_report

        write_report(report, evaluation, card, features)
