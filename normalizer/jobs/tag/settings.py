"""The options of `tag`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from normalizer.formats.inputs import Annotated
from normalizer.model.errors import AnnonormError
from normalizer.rules.settings import RuleSettings
from normalizer.running.settings import OUTPUT_FLAG, JobSettings
from normalizer.settings import Flag, Takes, option
from normalizer.storage.listing import Location
from normalizer.tasks.datafiles import NameOrPath

Method = Literal["crf", "dictionary", "patterns"]
FEWEST_FOLDS = 2


@dataclass(frozen=True, kw_only=True)
class TaggingSettings(RuleSettings, JobSettings):
    """Where the tagger comes from, and where its work goes."""

    train: Annotated | None = option(None, Flag("learn from this corpus", "REF", is_input=True))
    folds: int | None = option(
        None,
        Flag("tag a reference by cross-validation", "N", parse=int, least=FEWEST_FOLDS),
    )
    model: Location | None = option(None, Flag("use what --save wrote", "FILE", is_input=True))
    names: Mapping[str, str] | Location | None = option(
        None, Flag("mark these names: one a line, then a tab and its label", "FILE", is_input=True)
    )
    tagger: Callable[[str], Any] | str | None = option(
        None, Flag("run your own function from a text to its spans", "MODULE:FUNCTION", name="with")
    )
    method: Method | None = option(
        None, Flag("default: crf; patterns needs no training", choices=get_args(Method))
    )
    tolerant: bool = option(
        False, Flag("let the dictionary find misspelt names too", takes=Takes.NOTHING)
    )
    save: NameOrPath | None = option(None, Flag("keep what --train learns", "FILE"))
    output: NameOrPath | None = option(None, OUTPUT_FLAG)

    def __post_init__(self) -> None:
        super().__post_init__()
        sources = self._sources()
        if self.method == "patterns" and sources:
            raise AnnonormError(f"The task's patterns need no {sources[0]}.")
        if self.method != "patterns" and len(sources) != 1:
            raise AnnonormError(
                "Give one of --train, --folds, --model, --names, --with and --method patterns."
            )
        is_trained = self.train is not None or self.folds is not None
        is_dictionary = self.names is not None or self.method == "dictionary"
        if self.method == "crf" and not is_trained:
            raise AnnonormError("--method crf goes with --train or --folds.")
        if self.method == "dictionary" and not is_trained and self.names is None:
            raise AnnonormError("--method dictionary goes with --train, --folds or --names.")
        if self.tolerant and not is_dictionary:
            raise AnnonormError("--tolerant goes with --method dictionary or --names.")
        if self.save is not None and self.train is None:
            raise AnnonormError("--save goes with --train.")

    def _sources(self) -> list[str]:
        values = {
            "--train": self.train,
            "--folds": self.folds,
            "--model": self.model,
            "--names": self.names,
            "--with": self.tagger,
        }
        return [flag for flag, value in values.items() if value is not None]
