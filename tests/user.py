"""Driving the app by its keys."""

import asyncio
import threading
from contextlib import asynccontextmanager

from tui_dp.host.registry import Registry
from tui_dp.solvers.method import Method
from tui_dp.ui.app import prepared


def working():
    return any(thread.name == "tui-dp" for thread in threading.enumerate())


async def turns(*_):
    """Let messages pass from widget to widget. A pause may hold too few turns on a busy machine."""
    for _ in range(50):
        await asyncio.sleep(0)


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        """Until no worker runs and all that they have posted is drawn."""
        calm = 0
        while calm < 2:
            calm = 0 if working() else calm + 1
            await turns()
            calm = 0 if working() else calm  # A result may have started further work.
            await self.pilot.pause(0.002)

    async def press(self, keys):
        for key in keys.split():
            await self.pilot.press(key)
            await self.settle()
        return self.screen

    async def type(self, text):
        await self.pilot.press("ctrl+e", "ctrl+u", *text)
        return await self.press("enter")

    async def until(self, text):
        while text not in self.screen:
            await asyncio.sleep(0.05)

    @property
    def strips(self):
        """The lines that the app has drawn. Reading them makes it draw nothing more."""
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)


@asynccontextmanager
async def using(what=None, size=(100, 30), settings=None, gamma=None, ascii=False, **options):
    method = Method.of(**options, default="value-iteration")
    app = prepared(Registry(), what, settings or {}, gamma, lambda _: method, ascii)
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
    while working():
        await asyncio.sleep(0.01)
