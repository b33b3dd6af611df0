"""Reads the members of a zip or tar archive in memory. No member is extracted to disk."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from sentjax.utils.errors import InputError


def read_members(archive: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each matching regular file, in archive order.

    Args:
      archive: a zip or tar file. A member name that is absolute or contains ".." raises `InputError`.
      pattern: a regular expression that must match the whole member name.
    """

    def matches_pattern(name: str) -> bool:
        path = PureWindowsPath(name)  # accepts both "/" and "\" as separators
        if path.anchor or ".." in path.parts:
            raise InputError(
                f"{archive} contains {name!r}, a path outside the archive root; download a trusted copy."
            )
        return bool(re.fullmatch(pattern, name.removeprefix("./")))

    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zip_file:
                yield from (
                    (name, zip_file.read(name)) for name in zip_file.namelist() if matches_pattern(name)
                )
        else:
            with tarfile.open(archive) as tar_file:
                for member in tar_file:
                    if (
                        matches_pattern(member.name)
                        and member.isfile()
                        and (file := tar_file.extractfile(member))
                    ):
                        yield member.name, file.read()
    except tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError:
        raise InputError(
            f"{archive} is corrupt (not a readable zip or tar archive): copy or download it again."
        ) from None
