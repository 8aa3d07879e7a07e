"""A catalog goes on with the default models that made it, though the defaults have changed."""

from castlist.models.folder import Models
from castlist.store import observations, settings
from castlist.store.database import Database


def for_catalog(models: Models, database: Database) -> Models:
    """An embedder that has no vectors in the catalog yet gives way to today's."""
    with database.read() as db:
        return models.matching(
            settings.fingerprint(db, role)
            for kind, role in settings.EMBEDDERS.items()
            if observations.has_vectors(db, kind)
        )
