"""A zipped Office file, in which chosen members are replaced and all others keep their bytes."""

import copy
import io
import zlib
from collections.abc import Iterator, Mapping
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from dragoman.charsets import Encoding
from dragoman.errors import UsageError
from dragoman.formats import xml
from dragoman.formats.base import MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, Reading

MAX_MEMBERS = 20_000
#: Real XML packs to a twentieth or so. Read, it takes up to 60 times its own size in memory.
MAX_PACKING = 100
#: This much XML may be packed as tightly as it likes.
FREELY_PACKED_BYTES = 20_000_000
_MEMBER_MARK = b"PK\x01\x02"
_BLOCK = 1 << 20
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError, RuntimeError)


class Package:
    def __init__(self, data: bytes, kind: str) -> None:
        self._data = data
        self._encodings: dict[str, Encoding] = {}
        if data.startswith(_COMPOUND_FILE):
            raise UsageError(f"this has a password, or is in the old format: save it as {kind}")
        # Counted first, since listing millions of members is slow too.
        if data.count(_MEMBER_MARK) > MAX_MEMBERS:
            raise UsageError(f"the archive has over {MAX_MEMBERS:,} members")
        self._room = max(FREELY_PACKED_BYTES, MAX_PACKING * len(data))
        try:
            self._archive = ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise UsageError(
                f"this is not a {kind} file: it is no zip archive, or is cut"
            ) from None
        members = self._archive.infolist()
        self.names = dict.fromkeys(member.filename for member in members).keys()
        if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
            raise UsageError(f"unzipped, it is over the limit of {MAX_UNZIPPED_BYTES // 10**6} MB")
        if sum(m.file_size for m in members if m.filename.endswith(".xml")) > self._room:
            raise _too_tightly_packed()
        # Damage is found now, and not after the translation has been paid for.
        for member in members:
            for _ in self._blocks(member):
                pass

    def parse(self, name: str) -> xml.Element:
        if name not in self.names:
            raise UsageError(f"the archive has no {name}")
        member = self._archive.getinfo(name)
        if member.file_size > MAX_FILE_BYTES:
            raise UsageError(f"unzipped, {name} is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        # A workbook may give a sheet any name, and may list one many times.
        self._room -= member.file_size
        if self._room < 0:
            raise _too_tightly_packed()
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
        return b"".join(self._blocks(member))

    def _blocks(self, member: ZipInfo) -> Iterator[bytes]:
        # Office uses no other method, and zipfile would unpack the others without a bound.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise UsageError(f"{member.filename} is packed in a way that Office does not read")
        try:
            with self._archive.open(member) as stream:
                # With a size given, a member that lies about its own is not inflated past it.
                while block := stream.read(_BLOCK):
                    yield block
        except _DAMAGE:
            raise UsageError(f"{member.filename} in the archive is damaged or encrypted") from None


def _too_tightly_packed() -> UsageError:
    return UsageError(
        f"unzipped, its XML is over {FREELY_PACKED_BYTES // 10**6} MB, "
        f"and over {MAX_PACKING} times the size of the file"
    )
