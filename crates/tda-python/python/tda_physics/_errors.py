"""The one exception that is not Python's own."""


class NotComputedError(ValueError, IndexError):
    """A diagram was asked for a dimension that was not computed, which is not an empty one."""

    __module__ = "tda_physics"
