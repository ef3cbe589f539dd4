"""The Textual app.

The thread of the `Driver` owns the workbench and its session, and nothing else touches them. The
screen asks it for work, and gets a `Timeline` back in a message. A timeline never changes, and the
screen skips those that it has no time for. Other threads find the true values, the odds and a
slider's switches. The screen's thread never compiles, and reads only the states in sight.

`RunScreen` only composes widgets and passes messages on. A key goes to the first mode that takes
it, and its handler changes the `ScreenState`, from which the widgets paint. They draw their own
borders and hand Textual finished lines, because its borders and filters cost more than the board.
`keys.py` lists every action once, for the bindings, the footer, the help and the palette.
"""
