"""A model shown before it is opened."""

from ..session.snapshot import Snapshot
from ..views.kinds import view_for
from ..views.spec import DrawSpec
from .widgets import CanvasWidget


class Preview(CanvasWidget):
    """A framed drawing that cannot be clicked or scrolled."""

    def __init__(self) -> None:
        super().__init__(margin=1, id="preview")

    def show_snapshot(self, snapshot: Snapshot, subtitle: str = "") -> None:
        """Draw the snapshot in the view that suits it, under the model's size."""
        env, mdp = snapshot.env, snapshot.env.mdp
        view = view_for(env)
        spec = DrawSpec(snapshot, self.palette, quantity=view.quantities[0], layer=env.first_layer)
        parts = [f"{mdp.n_states:,} states", f"{mdp.n_actions} actions", f"γ {env.gamma:g}"]
        if env.horizon:
            parts.append(f"horizon {env.horizon:,}")
        if env.costs:
            parts.insert(0, "costs")
        if env.approximation:
            parts.insert(0, "approximation")
        title = " · ".join(parts)
        self.show(lambda width, height: view.draw(spec, width, height).canvas, title, subtitle)
