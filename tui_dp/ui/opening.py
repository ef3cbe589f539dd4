"""Opening an environment: a preview first, and then a session."""

from typing import NamedTuple

from ..scene.scene import Scene
from ..session.session import Session, Timeline
from ..views.view import DrawSpec, view_for
from .widgets import CanvasWidget


class Opened(NamedTuple):
    """A new session, with its first timeline, which is too slow for the screen's thread to make."""

    session: Session
    timeline: Timeline


class Preview(CanvasWidget):
    """A framed drawing that cannot be clicked or scrolled."""

    def __init__(self) -> None:
        super().__init__(margin=1, id="preview")

    def show_scene(self, scene: Scene, subtitle: str = "") -> None:
        """Draw the scene in the view that suits it, under the model's size."""
        env, mdp = scene.env, scene.env.mdp
        view = view_for(env)
        spec = DrawSpec(scene, self.palette, quantity=view.quantities[0], layer=env.first_layer)
        parts = [f"{mdp.n_states:,} states", f"{mdp.n_actions} actions", f"γ {scene.gamma:g}"]
        if env.horizon:
            parts.append(f"horizon {env.horizon:,}")
        if env.costs:
            parts.insert(0, "costs")
        if env.approximation:
            parts.insert(0, "approximation")
        title = " · ".join(parts)
        self.show(lambda width, height: view.draw(spec, width, height).canvas, title, subtitle)
