"""Small builders of CEL rules. A path is dotted, and starts at the object that has the rule."""

Rule = dict[str, str]


def rule(expression: str, message: str, field: str = "") -> Rule:
    """Require `expression`. A refusal says `message`, about `field` if one is given."""
    return {"rule": expression, "message": message} | ({"fieldPath": f".{field}"} if field else {})


def has(path: str) -> str:
    """Test for a field whose parents may be absent too.

    >>> has("data.labels")
    '(has(self.data) && has(self.data.labels))'
    """
    parts = path.split(".")
    steps = [f"has(self.{'.'.join(parts[: n + 1])})" for n in range(len(parts))]
    return f"({' && '.join(steps)})" if len(steps) > 1 else steps[0]


def equals(path: str, value: str) -> str:
    return f"({has(path)} && self.{path} == {value!r})"


def filled(path: str) -> str:
    return f"({has(path)} && size(self.{path}) > 0)"


def any_of(*conditions: str) -> str:
    return f"({' || '.join(conditions)})"


def count(*conditions: str) -> str:
    return f"({' + '.join(f'({condition} ? 1 : 0)' for condition in conditions)})"


def exactly_one(*fields: str) -> Rule:
    return rule(f"{count(*map(has, fields))} == 1", f"set exactly one of {', '.join(fields)}")


def needs(field: str, needed: str, when: str = "", given: str = "") -> Rule:
    """Where `field` is set, require `needed`. `when` and `given` replace those two tests."""
    return rule(f"!({when or has(field)}) || {given or has(needed)}", f"{field} needs {needed}")
