"""The types that users write and read: the source of the CRDs and the field reference."""
