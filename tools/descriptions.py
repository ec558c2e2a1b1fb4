"""Describe each field of a JSON schema by its docstring.

pydantic can do this itself, but only as a class is defined. Every run would then pay for parsing
the source, to get descriptions that only generated files hold.
"""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema


class WithDescriptions(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described, model = super().model_schema(schema), schema["cls"]
        for owner in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
            for name, text in _docstrings(owner):
                if field := model.model_fields.get(name):
                    described["properties"][field.alias]["description"] = text
        return described


def _docstrings(owner: type) -> Iterator[tuple[str, str]]:
    """Yield the name and docstring of each attribute that the class itself annotates."""
    (definition,) = ast.parse(inspect.getsource(owner)).body
    assert isinstance(definition, ast.ClassDef)
    for statements in pairwise(definition.body):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                yield name, inspect.cleandoc(text)
