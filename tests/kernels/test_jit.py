import numpy as np

from closepack.kernels import jit


def test_a_kernel_shares_no_routine_with_other_kernels(monkeypatch):
    """With shared routines, the last digits depend on what the process compiled or loaded before."""
    monkeypatch.setattr(jit, "_cache_root", lambda: None)

    @jit.routine
    def smooth(values):
        for _ in range(3):
            for index in range(1, len(values)):
                values[index] = np.sin(values[index]) + np.exp(values[index - 1]) * np.arctan(values[index])

    @jit.kernel
    def twice(first, second):
        smooth(first)
        smooth(second)

    twice(np.zeros(2), np.zeros(2))
    (code,) = twice.inspect_llvm().values()
    (definition,) = (line for line in code.splitlines() if line.startswith("define") and "smooth" in line)
    assert definition.startswith("define internal")
