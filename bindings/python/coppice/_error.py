from typing import Literal

Code = Literal["invalid", "unsupported", "limit", "cancelled", "file"]


class Error(Exception):
    """What Coppice raises. The message names the place and the cause."""

    def __init__(self, message: str, code: Code = "invalid") -> None:
        super().__init__(message)
        self.code = code
