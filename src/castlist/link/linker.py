"""The linker's two steps: `fit` learns from a whole collection, and `assign` applies that."""

from castlist.link.collection import Collection, Links
from castlist.link.fitted import Fit
from castlist.link.pipeline import Pipeline

__all__ = ["Fit", "assign", "fit", "link"]


def fit(collection: Collection) -> Fit:
    """Learn, without labels, how scores are spread and what captions tend to mean."""
    return Pipeline(collection, None).fit


def assign(collection: Collection, fit: Fit) -> Links:
    """Group and name a collection, or any whole files of the one that `fit` was learnt from."""
    return Pipeline(collection, fit).links()


def link(collection: Collection) -> tuple[Fit, Links]:
    """Both steps, with one search for neighbours."""
    pipeline = Pipeline(collection, None)
    return pipeline.fit, pipeline.links()
