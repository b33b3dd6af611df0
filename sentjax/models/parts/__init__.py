"""Parts: terms with their tables and fields. Models are composed of parts, and `extra` adds more."""

from sentjax.models.parts.part import Extra, Part, Trunk, attach_parts

__all__ = ["Extra", "Part", "Trunk", "attach_parts"]
