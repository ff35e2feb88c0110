"""What all the files of a run share. The slow parts are made only if some text needs them."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dragoman.decision import Fault, Severity
from dragoman.languages import Language
from dragoman.runs.lock.file import Locks
from dragoman.runs.steps import Amend
from dragoman.segment import Segment
from dragoman.settings import Settings

if TYPE_CHECKING:
    from dragoman.deliberation.course import Course
    from dragoman.protection.glossary import Glossary
    from dragoman.protection.protector import Protector
    from dragoman.translator import Translator


@dataclass(frozen=True)
class Options:
    """What a run is told besides its settings."""

    # The folder that the file sets' paths start from.
    base: Path = Path()
    report: Path | None = None
    # Overwrite what a person did in an output, where that cannot be merged.
    force: bool = False
    # Make the machine's text again, even where it is up to date.
    retranslate: bool = False
    # Only work out the cost.
    estimate: bool = False
    # The address of a Ray cluster to run the models on.
    ray: str | None = None


class Session:
    def __init__(
        self,
        settings: Settings,
        options: Options,
        cleanup: ExitStack,
        translator: "Translator | None" = None,
    ) -> None:
        self.settings, self.options, self.cleanup = settings, options, cleanup
        self.given_translator = translator
        self.locks = Locks(settings.folder)
        #: By output and target: how a review changes what is done with each segment.
        self.amendments: dict[tuple[Path | None, Language], Amend] = {}
        #: Whether the steps are all that is wanted, and nothing will be written.
        self.only_reads = False
        #: Whether this is `check`, which need not be told a table's columns again.
        self.is_check = False
        #: The files that it is to write.
        self.outputs: list[Path] = []
        self._courses: dict[tuple[Language | None, Language], Course] = {}

    @cached_property
    def translator(self) -> "Translator":
        if self.given_translator:
            return self.given_translator
        if self.options.ray is not None and not self.options.estimate:
            return self._on_cluster(self.options.ray)
        from dragoman.memory.location import memory_path
        from dragoman.translator import Translator

        # An estimate counts on what is remembered, but must not make a memory where there is none.
        memory = not self.options.estimate or memory_path(self.settings).exists()
        return self.cleanup.enter_context(Translator(settings=self.settings, memory=memory))

    def _on_cluster(self, address: str) -> "Translator":
        from dragoman.cluster import ClusterTranslator
        from dragoman.cluster.checkpoint import checkpoint

        needs_one = self.settings.no_memory and self.outputs
        store = self.cleanup.enter_context(checkpoint(self.outputs)) if needs_one else None
        translator = ClusterTranslator(address, settings=self.settings, memory=True, store=store)
        return self.cleanup.enter_context(translator)

    @cached_property
    def glossary(self) -> "Glossary | None":
        return self.protector.glossary if self.settings.glossary else None

    @cached_property
    def protector(self) -> "Protector":
        from dragoman.protection.protector import Protector

        return Protector(self.settings)

    def course(self, source: Language | None, target: Language) -> "Course":
        if (source, target) not in self._courses:
            suggest = self.options.report is not None
            self._courses[source, target] = self.translator.course(source, target, suggest=suggest)
        return self._courses[source, target]

    def course_used(self, source: Language, target: Language) -> "Course | None":
        return self._courses.get((source, target))

    def faults(
        self, segment: Segment, text: str, source: Language, target: Language
    ) -> tuple[Fault, ...]:
        from dragoman.judge.checks import find_faults

        return find_faults(self.protector.protect(segment, source, target), text, source, target)

    def breakage(
        self, segment: Segment, text: str, source: Language, target: Language
    ) -> list[str]:
        """Why this translation cannot be shipped, if it cannot."""
        # A value that is data, such as an address, may rightly be another in each language.
        if len(segment.codes) == 1 and not segment.prose.strip():
            return []
        faults = self.faults(segment, text, source, target)
        return [fault.reason for fault in faults if fault.severity is Severity.BROKEN]
