"""Trying other values of one number, until one is kept or all are undone."""

import threading

from ..host.registry import Registry
from ..model.environment import Environment
from ..solvers.method import Method
from .numbers import Number
from .session import Session
from .workbench import Workbench, WorkbenchStatus


class Trial:
    """Puts the workbench's session aside, and shows solved models in its place.

    Any thread may call `build` and `method_for`. The rest belong to the workbench's thread.
    """

    def __init__(
        self, registry: Registry, env: Environment, number: Number, status: WorkbenchStatus
    ) -> None:
        """For gamma, `env` may have edits. For a setting, it must be the saved one."""
        self.registry, self.env, self.gamma, self.number = registry, env, status.gamma, number
        self.method, self.given = status.method.fastest(), status.given
        self._aside: Session | None = None
        self._loading = threading.Lock()  # A plugin's code need not be safe for two threads.

    def build(self, value: float) -> tuple[Environment, float]:
        """The environment and gamma at this value. Raises InputError if it is refused."""
        settings = self.number.settings_at(self.env, value)
        if settings is None:
            return self.env, value
        with self._loading:
            return self.registry.load(self.env.source, settings), self.gamma

    def method_for(self, env: Environment) -> Method:
        """The quickest way to the optimum that the user seeks, in this version of the model."""
        return self.given.fitted(self.method, env)

    def show(self, workbench: Workbench, value: float) -> None:
        """Show the optimum at this value. If that raises InputError, nothing has changed."""
        env, gamma = self.build(value)
        session = Session(env, gamma, self.method_for(env), workbench.session.budget)
        session.finish()
        session.timeline()  # Finding the best actions may be refused or cancelled too.
        self._aside = self._aside or workbench.session
        workbench.session = session

    def undo(self, workbench: Workbench) -> None:
        """Go back to the session as it was, unless a value has been kept."""
        if self._aside:
            workbench.session, self._aside = self._aside, None

    def keep(self, workbench: Workbench, value: float) -> None:
        """Go on with this value and the user's own method. If that raises, nothing has changed."""
        shown = workbench.session
        before = workbench.session = self._aside or shown
        settings = self.number.settings_at(self.env, value)
        try:
            workbench.configure(settings, value if settings is None else self.gamma)
        except BaseException:  # It may have been cancelled.
            workbench.session = shown
            raise
        self._aside, session = None, workbench.session
        # A run that has not begun would put zeros in place of the picture that was just chosen.
        if not before.position and session.method.definition.optimises:
            session.jump_to_answer()
