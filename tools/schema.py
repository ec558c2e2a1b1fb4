"""Turn a pydantic type into the structural schema that a CustomResourceDefinition needs.

A structural schema has no references and one type for each field. This one also has no defaults:
the API server would write them into every object, where they would pass for the tenant's choice.
Each default is stated in the field's description.
"""

import json
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import core_schema

from tools import rules
from tools.descriptions import WithDescriptions
from tools.rules.cel import Rule

Schema = dict[str, Any]

RULES = "x-kubernetes-validations"
FREE_FORM = "x-kubernetes-preserve-unknown-fields"
INT_OR_STRING = "x-kubernetes-int-or-string"

_CARRIED_OVER = (
    *("type", "enum", "pattern", "minimum", "maximum", "required"),
    *("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
)


class _WithRules(WithDescriptions):
    """Puts the CEL twin of each validator on the schema that the validator guards."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return _ruled(super().model_schema(schema), rules.of_model(schema["cls"]))

    def function_after_schema(
        self, schema: core_schema.AfterValidatorFunctionSchema
    ) -> JsonSchemaValue:
        twins = rules.of_validator(schema["function"]["function"])
        return _ruled(super().function_after_schema(schema), twins)


def _ruled(schema: Schema, more: list[Rule]) -> Schema:
    return {**schema, RULES: [*schema.get(RULES, []), *more]} if more else schema


def structural(model: type[BaseModel]) -> Schema:
    """Return the model's schema, with its CEL rules."""
    schema = model.model_json_schema(schema_generator=_WithRules)
    return _convert(schema, schema.get("$defs", {}))


def _convert(node: Schema, definitions: dict[str, Schema]) -> Schema:
    node = _resolved(node, definitions)
    schema: Schema = {"description": text} if (text := _description(node)) else {}
    if "anyOf" in node or "type" not in node:
        return schema | _union(node.get("anyOf", []))
    schema |= {key: node[key] for key in _CARRIED_OVER if key in node}
    if "const" in node:
        schema["enum"] = [node["const"]]
    if node.get("format") == "date-time":
        schema["format"] = "date-time"
    for bound, flag in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if flag in node:
            schema |= {bound: node[flag], flag: True}
    schema |= _children(node, definitions)
    return _ruled(schema, node.get(RULES, []))


def _resolved(node: Schema, definitions: dict[str, Schema]) -> Schema:
    """Follow references and drop `null` from unions: the API server reads null as not set."""
    rest = {key: value for key, value in node.items() if key not in ("$ref", "anyOf")}
    if "$ref" in node:
        return _resolved(definitions[node["$ref"].rpartition("/")[2]], definitions) | rest
    options = [option for option in node.get("anyOf", []) if option.get("type") != "null"]
    return _resolved(options[0], definitions) | rest if len(options) == 1 else node


def _union(options: list[Schema]) -> Schema:
    """Integer-or-string is the only union that Kubernetes has; any other is left unchecked."""
    if {option.get("type") for option in options} - {"null"} != {"integer", "string"}:
        return {FREE_FORM: True}
    bounds = {key: value for option in options for key, value in option.items() if key != "type"}
    return {INT_OR_STRING: True} | {key: bounds[key] for key in _CARRIED_OVER if key in bounds}


def _children(node: Schema, definitions: dict[str, Schema]) -> Schema:
    if node["type"] == "array":
        return {"items": _convert(node.get("items", {}), definitions)}
    if node["type"] != "object":
        return {}
    if "properties" in node:
        fields = node["properties"].items()
        return {"properties": {name: _convert(field, definitions) for name, field in fields}}
    values = next(iter(node.get("patternProperties", {}).values()), None)
    values = values or node.get("additionalProperties")
    if isinstance(values, dict):
        return {"additionalProperties": _convert(values, definitions)}
    return {FREE_FORM: True}


def _description(node: Schema) -> str:
    text = " ".join(node.get("description", "").split())
    default = node.get("default")
    if default in (None, "") or isinstance(default, dict | list) or "Default:" in text:
        return text
    return f"{text} Default: `{default if isinstance(default, str) else json.dumps(default)}`."
