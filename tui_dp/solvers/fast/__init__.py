"""The fast solver behind `auto`. Start with the table `METHODS` in `solver.py`.

It tries each row that suits the model until one proves its result, and a method that fails hands
its values on. A *component* is a largest set of states that can all reach each other. At gamma 1 a
large model is solved in *stages*: some components at a time, each as a problem of its own.

A shortcut stays in these methods only if measuring shows that some model is clearly slower without.
"""
