"""The checks. Each is a module or package, named as in the manifest, that exports `CHECK`."""
