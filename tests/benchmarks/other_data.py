"""The same grid on small and generated sets, on which the search was tuned."""

from sklearn import datasets

from .timing import compare_rows


def make_synthetic_dataset(rows, features, **options):
    return datasets.make_classification(rows, features, random_state=2027, **options)


def main():
    sets = {
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits, 10 classes": datasets.load_digits(return_X_y=True),
        "wine, 3 classes": datasets.load_wine(return_X_y=True),
        "balanced": make_synthetic_dataset(3000, 10, n_informative=6, flip_y=0),
        "noisy": make_synthetic_dataset(1500, 20, n_informative=6, flip_y=0.3, weights=[0.65]),
        "noisy moons": datasets.make_moons(1500, noise=0.35, random_state=2027),
        "wide": make_synthetic_dataset(600, 1000, n_informative=40),
        "6 classes": make_synthetic_dataset(2000, 16, n_informative=9, n_classes=6),
    }
    for name, (rows, labels) in sets.items():
        compare_rows(name, rows, labels)
