"""The linear map from features to the hidden layer's input."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from edge.arrays import Array

# Share of the largest variance that is added to all, so that whitening magnifies no direction
# more than a hundredfold against it, and float32 features stay exact enough.
VARIANCE_FLOOR = 1e-4
# A total variance below this is rounding: float32 resolves 1e-7 of a feature near 1.
NO_VARIANCE = 1e-12
WEIGHT_VARIANCE = 1 / 3  # Of input weights that are uniform from -1 to 1.


@dataclass(frozen=True, eq=False)
class Scaling:
    centre: Array
    matrix: Array

    @classmethod
    def fit(
        cls, features: Array, weights: Array, spread: float, whitening: float, centred: bool
    ) -> "Scaling":
        """Scale so that a random node's input has a standard deviation of `spread`.

        A `whitening` of 0 keeps the features' proportions; 1 gives each direction equal variance.
        """
        count = features.shape[1]
        centre = np.average(features, axis=0, weights=weights) if centred else np.zeros(count)
        offsets = features - centre
        variances, axes = np.linalg.eigh((offsets.T * weights) @ offsets / weights.sum())
        if variances.sum() < NO_VARIANCE:
            return cls(centre, np.eye(count))
        stretch = (variances + VARIANCE_FLOOR * variances.max()) ** (-whitening / 2)
        stretch *= spread / np.sqrt(WEIGHT_VARIANCE * variances @ stretch**2)
        # Turning back to the features' own axes cancels the arbitrary signs of the eigenvectors.
        return cls(centre, (axes * stretch) @ axes.T)

    @classmethod
    def join(cls, *parts: "Scaling") -> "Scaling":
        """One scaling for the parts' features side by side."""
        centre = np.concatenate([part.centre for part in parts])
        return cls(centre, block_diag(*(part.matrix for part in parts)))

    def after(self, factors: Array) -> "Scaling":
        """This scaling, for features that have yet to be multiplied by `factors`."""
        return Scaling(self.centre / factors, factors[:, None] * self.matrix)

    def then(self, matrix: Array) -> "Scaling":
        return Scaling(self.centre, self.matrix @ matrix)

    def apply(self, features: Array) -> Array:
        scaled: Array = (features - self.centre) @ self.matrix
        return scaled
