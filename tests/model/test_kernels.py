"""How compiled loops are declared."""

import gc

import tui_dp.session.session  # noqa: F401  (It imports every file that has a loop.)
from tui_dp.base.kernel import Kernel


def test_every_loop_that_returns_arrays_is_shielded_from_ctrl_c():
    kernels = [each for each in gc.get_objects() if type(each) is Kernel]
    kernels = [each for each in kernels if each.plain.__module__.startswith("tui_dp")]
    assert len(kernels) > 20
    for kernel in kernels:
        result = str(kernel.plain.__annotations__["return"])
        arrays = any(word in result for word in ("ndarray", "NDArray", "Floats", "Indices", "Mask"))
        assert kernel.gives_arrays == arrays, kernel.plain.__name__
