"""Writing the catalog's people in other tools' formats."""
