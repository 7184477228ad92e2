"""Times scikit-learn's L-BFGS on the points that benches/training.rs hands it.

Arguments: a file of rows (three scaled inputs, scaled ln stress), the span of ln stress, the goal
AARE in per cent, and a seed. Prints the seconds to reach the goal, and the AARE reached.
"""

import sys
import time
import warnings
from typing import Any

import numpy as np
import scipy.optimize
from sklearn.neural_network import MLPRegressor

MOST_ITERATIONS = 40_000


def lift_stopping_rule() -> None:
    """MLPRegressor leaves SciPy's ftol at its default, which ends the descent near 1.1 %."""
    minimize = scipy.optimize.minimize

    def unstopped(*arguments: Any, options: dict[str, Any], **keywords: Any) -> Any:
        return minimize(*arguments, options={**options, "ftol": 0.0}, **keywords)

    scipy.optimize.minimize = unstopped


def main() -> None:
    rows = np.loadtxt(sys.argv[1])
    span, goal, seed = float(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4])
    inputs, targets = rows[:, :3], rows[:, 3]
    warnings.simplefilter("ignore")
    lift_stopping_rule()

    # L-BFGS cannot be watched, so ever longer runs are tried and only the last is timed.
    iterations = 200
    while True:
        network = MLPRegressor(
            hidden_layer_sizes=(15, 15),
            activation="tanh",
            solver="lbfgs",
            alpha=0.0,
            tol=0.0,
            max_iter=iterations,
            max_fun=10 * iterations,
            random_state=seed,
        )
        start = time.perf_counter()
        network.fit(inputs, targets)
        seconds = time.perf_counter() - start
        ratios = np.exp((network.predict(inputs) - targets) * span / 2)
        aare = 100 * float(np.abs(ratios - 1).mean())
        if aare <= goal or network.n_iter_ < iterations or iterations > MOST_ITERATIONS:
            print(seconds, aare)
            return
        iterations = int(iterations * 1.2)


if __name__ == "__main__":
    main()
