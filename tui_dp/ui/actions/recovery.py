"""Keeping unsaved edits when the app is ended from outside, and offering them back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...base.errors import InputError
from ...session.drafts import Draft, Drafts
from ...session.workbench import Workbench, can_edit
from ..bars import Status
from ..driver import Driver
from ..questions import Questions
from ..state import ScreenState

CHOICES = {
    "restore": "paint them on the map again",
    "later": "ask again the next time",
    "discard": "delete them for good",
}


class Recovery:
    """Looks after the drafts of the open map, which are kept in `folder`."""

    def __init__(
        self,
        state: ScreenState,
        driver: Driver,
        questions: Questions,
        folder: Path,
        warn: Callable[[str], object],
    ) -> None:
        """`warn` tells the user of a damaged draft."""
        self.state, self.driver, self.questions = state, driver, questions
        self.folder, self.warn = folder, warn

    def keep_draft(self) -> bool:
        """Write any unsaved edits to a draft, and say whether there were any.

        It writes at once, on the caller's thread, since the process is about to end. Raises
        InputError if the draft cannot be written.
        """
        status = self.driver.status
        if not (status.unsaved_strokes and status.saved.source):
            return False
        Drafts(self.folder, status.saved).keep(status.unsaved_strokes)
        return True

    def offer_draft(self) -> None:
        """Ask what to do with the map's newest draft, if it has one."""
        saved = self.driver.status.saved
        if can_edit(saved) and saved.source:  # With no source, it cannot be opened again by name.
            newest = partial(self._newest, Drafts(self.folder, saved))
            self.driver.file_jobs.submit(newest, then=self._ask_about)

    def _newest(self, drafts: Drafts) -> Draft | None:
        for path in drafts.paths():
            try:
                return drafts.read(path)
            except InputError as damage:
                self.driver.file_jobs.call(self.warn, str(damage))
        return None

    def _ask_about(self, draft: Draft | None) -> None:
        if draft is None:
            return
        advice = "The app was ended while this map had unsaved edits."
        if draft.map_has_changed:
            advice += " The map has changed since, so look them over before you save."
        self.questions.choose(
            "restore unsaved edits?",
            list(CHOICES.items()),
            advice=advice,
            then=partial(self._chosen, draft),
        )

    def _chosen(self, draft: Draft, index: int) -> None:
        choice = list(CHOICES)[index]
        if choice == "restore":
            self.driver.write(partial(_restore, draft), then=self.state.announce)
        elif choice == "discard":
            self.driver.file_jobs.submit(draft.discard, then=lambda _: self.offer_draft())


def _restore(draft: Draft, workbench: Workbench) -> Status:
    if left_out := workbench.repaint(draft.strokes):
        count = len(draft.strokes)
        return Status(f"{left_out} of {count} edits no longer fit, so the draft is kept")
    draft.discard()
    return Status("restored the edits, which are not saved yet")
