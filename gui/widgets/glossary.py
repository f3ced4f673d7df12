"""Definitions of machine learning terms, for tooltips and the Help menu."""

from ...engine.common import tr
from ...engine.training import get_all_options, get_hyperparameters


def get_term_definitions() -> dict[str, str]:
    """Return the translated definitions, keyed by each term's label in tables."""
    return {
        **{hyperparameter.symbol: tr(hyperparameter.help) for hyperparameter in get_hyperparameters()},
        tr("Folds"): tr(get_all_options()["folds"].help),
        "EER": tr(
            "The equal error rate: the error rate at the threshold where the false positive rate equals the false "
            "negative rate. Lower is better."
        ),
        "AUC": tr(
            "The area under the ROC curve: the probability that a random positive sample scores above a random "
            "negative one."
        ),
        "F1": tr("F1 is the harmonic mean of the positive class's precision and recall."),
        tr("Balanced accuracy"): tr(
            "The mean of the classes' recalls, so a rare class counts as much as a common one."
        ),
        tr("95% interval"): tr(
            "The Wilson confidence interval for the accuracy on unseen data from the same distribution."
        ),
        tr("Support vectors"): tr("The training samples with α > 0. They alone determine the decision boundary."),
        tr("Threshold"): tr("Samples whose decision value is above the threshold are predicted positive."),
        tr("The one-line rule would score"): tr(
            "A baseline without an SVM: predict a draw if Black can capture an undefended rook."
        ),
    }
