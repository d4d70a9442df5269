"""Settings that are declared in Python: those of a run, a command or an agent."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

import pydantic

from slicecosim.errors import InputError
from slicecosim.settings import Setting, Settings, format_value, parse_list, parse_scalar

CommaSeparated = pydantic.BeforeValidator(parse_list)
Fraction = Annotated[float, pydantic.Field(ge=0, le=1)]
_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


class Options(pydantic.BaseModel):
    """A pydantic model whose fields are keys. A field's docstring or description is its help."""

    model_config = pydantic.ConfigDict(
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    SEARCH: ClassVar[Mapping[str, list[Any] | tuple[float, float]]] = {}
    """The search space of `tune`: a list of choices, or a range, which is logarithmic if its ends
    are positive and more than a factor of 20 apart."""
    TUNE_BY_VALIDATION: ClassVar[bool] = False
    """Whether `tune` scores the agent by `training.validated` instead of by tuning episodes."""

    @classmethod
    def list_keys(cls, prefix: str = "") -> list[str]:
        return [prefix + name for name in cls.model_fields]

    @classmethod
    def read(cls, settings: Settings, prefix: str = "") -> Self:
        """Validate the entries of `settings` that are `prefix` plus a field's name.

        Raises:
            InputError: A value is invalid or missing; the message names its key.
        """
        values = {
            name: settings[prefix + name] for name in cls.model_fields if prefix + name in settings
        }
        integers = {  # pydantic does not accept 1e5 as an integer
            name: parse_scalar(value)
            for name, value in values.items()
            if isinstance(value, str) and cls.model_fields[name].annotation in (int, int | None)
        }
        try:
            return cls.model_validate(values | integers)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0]) if first["loc"] else "*"
            value = f"={format_value(values[name])}" if name in values else ""
            cause = first["msg"].replace("Input should", "must")
            raise InputError(f"{prefix}{name}{value}: {cause}") from None

    def describe_settings(self, prefix: str = "") -> dict[str, Setting]:
        """Return each field's value, valid range and help, by key."""
        values = self.model_dump(mode="json")
        return {
            prefix + name: Setting(
                values[name], "", _describe_range(schema), schema.get("description", "")
            )
            for name, schema in self.model_json_schema()["properties"].items()
        }

    @classmethod
    def describe_keys(cls) -> dict[str, str]:
        """Return each key's help, with its default if it has one."""
        return {
            name: (field.description or "")
            if field.is_required() or field.default is None
            else f"{field.description} (default: {format_value(field.default)})"
            for name, field in cls.model_fields.items()
        }


def _describe_range(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return f"one of {', '.join(map(format_value, schema['enum']))}"
    kind = "an integer" if schema.get("type") == "integer" else "a number"
    if "minimum" in schema and "maximum" in schema:
        return f"{kind} from {schema['minimum']} to {schema['maximum']}"
    if bounds := [f"{sign} {schema[name]}" for name, sign in _BOUNDS.items() if name in schema]:
        return f"{kind} {' and '.join(bounds)}"
    return "true or false" if schema.get("type") == "boolean" else ""
