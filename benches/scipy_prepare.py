"""Times the script that a lab would write, on the 36 tests that benches/preparing.rs hands it.

It removes spikes, elastic strain, noise and slab friction, and corrects temperature and rate by one
fitted plane. It cuts no tail and screens nothing. Prints the seconds, without loading.
"""

import sys
import time

import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import savgol_filter

# A wider window would smooth more, and cost more.
WIDEST_WINDOW = 101


def main() -> None:
    tests = np.fromfile(sys.argv[1]).reshape(36, -1, 4).transpose(0, 2, 1).copy()
    start = time.perf_counter()
    window = min(tests.shape[2] // 40 | 1, WIDEST_WINDOW)
    curves = []
    for strain, load, clock, heat in tests:
        stress = median_filter(load, 5)
        loading = (stress < 0.4 * stress.max()) & (strain < 0.05)
        give, toe = np.polyfit(stress[loading], strain[loading], 1)
        flowing = strain - toe - give * stress > 0.002
        stress = savgol_filter(stress[flowing], window, 2)
        plastic = strain[flowing] - toe - give * stress
        stress /= 1 + 0.2 * 10 / 15 * np.exp(1.5 * plastic) / np.sqrt(27)
        rate = savgol_filter(np.gradient(plastic, clock[flowing]), window, 2)
        curves.append(
            (stress, np.log(np.abs(rate)), savgol_filter(heat[flowing], window, 2))
        )

    middles = np.array(
        [[series[len(series) // 2] for series in curve] for curve in curves]
    )
    plane = np.column_stack([np.ones(36), middles[:, 1:]])
    _, by_rate, by_heat = np.linalg.lstsq(plane, np.log(middles[:, 0]))[0]
    for (stress, ln_rate, heat), middle in zip(curves, middles, strict=True):
        stress *= np.exp(by_rate * (middle[1] - ln_rate) + by_heat * (heat[0] - heat))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
