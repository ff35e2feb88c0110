"""A zipped Office file, in which chosen members are replaced and all others keep their bytes."""

import copy
import io
import zlib
from collections.abc import Mapping
from zipfile import BadZipFile, ZipFile, ZipInfo

from dragoman.charsets import Encoding
from dragoman.errors import UsageError
from dragoman.formats import xml
from dragoman.formats.base import MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, Reading

MAX_MEMBERS = 20_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError, RuntimeError)


class Package:
    def __init__(self, data: bytes, kind: str) -> None:
        self._data = data
        self._encodings: dict[str, Encoding] = {}
        if data.startswith(_COMPOUND_FILE):
            raise UsageError(f"this has a password, or is in the old format: save it as {kind}")
        try:
            self._archive = ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise UsageError(
                f"this is not a {kind} file: it is no zip archive, or is cut"
            ) from None
        members = self._archive.infolist()
        self.names = dict.fromkeys(member.filename for member in members).keys()
        if len(members) > MAX_MEMBERS:
            raise UsageError(f"the archive has over {MAX_MEMBERS:,} members")
        if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
            raise UsageError(f"unzipped, it is over the limit of {MAX_UNZIPPED_BYTES // 10**6} MB")
        # Damage is found now, and not after the translation has been paid for.
        for member in members:
            self._read(member)

    def parse(self, name: str) -> xml.Element:
        if name not in self.names:
            raise UsageError(f"the archive has no {name}")
        member = self._archive.getinfo(name)
        if member.file_size > MAX_FILE_BYTES:
            raise UsageError(f"unzipped, {name} is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        try:
            text, self._encodings[name] = xml.decode_xml(self._read(member), Reading())
            return xml.parse(text)
        except UsageError as error:
            raise UsageError(f"{name}, {error}") from None

    def with_members(self, texts: Mapping[str, str]) -> bytes:
        """The file with new text in members that have been parsed."""
        if not texts:
            return self._data
        output = io.BytesIO()
        with ZipFile(output, "w") as archive:
            archive.comment = self._archive.comment
            for member in self._archive.infolist():
                name = member.filename
                if name in texts:
                    content = xml.encode_xml(texts[name], self._encodings[name])
                else:
                    content = self._read(member)
                archive.writestr(copy.copy(member), content)
        return output.getvalue()

    def _read(self, member: ZipInfo) -> bytes:
        try:
            with self._archive.open(member) as stream:
                # With a size given, a member that lies about its own is not inflated past it.
                return stream.read(member.file_size + 1)
        except _DAMAGE:
            raise UsageError(f"{member.filename} in the archive is damaged or encrypted") from None
