#!/usr/bin/python3
"""Writes docs/api-reference.md from the .proto files. With --check, it only says whether that page is current."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "api-reference.md"
# Solver programs serve the first, and gRPC defines the second.
LEFT_OUT = {"Solver", "grpc.health.v1.Health"}
HEAD = """# API reference

Made from `proto/` by `scripts/api_reference.py`: edit the protos, not this page.
[api.md](api.md) says how to call a method. Every service is in the package `crosscheck.v1`.
"""


def compile_protos() -> list[FileDescriptorProto]:
    folder = ROOT / "proto"
    with tempfile.NamedTemporaryFile() as compiled:
        command = ["protoc", f"-I{folder}", "--include_source_info", f"-o{compiled.name}"]
        subprocess.run([*command, *sorted(folder.rglob("*.proto"))], check=True)
        return list(FileDescriptorSet.FromString(compiled.read()).file)


class Part:
    """Something that a file declares, with its comment."""

    def __init__(self, declared: Any, name: str, path: tuple[int, ...], comments: dict[tuple[int, ...], str]) -> None:
        self.declared, self.name, self.path, self.comments = declared, name, path, comments
        self.comment = comments.get(path, "")

    def members(self, field: str) -> list["Part"]:
        if field not in self.declared.DESCRIPTOR.fields_by_name:
            return []
        number = self.declared.DESCRIPTOR.fields_by_name[field].number
        return [
            Part(member, f"{self.name}.{member.name}", (*self.path, number, index), self.comments)
            for index, member in enumerate(getattr(self.declared, field))
        ]

    def types(self) -> Iterator["Part"]:
        for field in ("message_type", "nested_type", "enum_type"):
            for member in self.members(field):
                yield member
                yield from member.types()


def file_part(file: FileDescriptorProto) -> Part:
    comments = {
        tuple(place.path): " ".join(f"{place.leading_comments} {place.trailing_comments}".split()).replace("|", "\\|")
        for place in file.source_code_info.location
    }
    return Part(file, f".{file.package}", (), comments)


def short(name: str) -> str:
    return name.removeprefix(".crosscheck.v1").lstrip(".")


class Reference:
    def __init__(self, files: list[Part]) -> None:
        self.types = {part.name: part for file in files for part in file.types()}
        services = (service for file in files for service in file.members("service"))
        self.services = sorted((s for s in services if short(s.name) not in LEFT_OUT), key=lambda s: s.name)
        self.linked: set[str] = set()

    def type_of(self, field: Any) -> str:
        if field.type_name:
            self.linked.add(field.type_name)
            name = f"[{short(field.type_name)}](#{short(field.type_name).replace('.', '').lower()})"
        else:
            name = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        return f"list of {name}" if field.label == FieldDescriptorProto.LABEL_REPEATED else name

    def table(self, part: Part, title: str) -> str:
        rows = [
            f"| `{value.declared.name}` | {value.declared.number} | {value.comment} |"
            for value in part.members("value")
        ]
        head = "| Value | Number | |" if rows else f"| {title} | Type | |"
        for field in part.members("field"):
            choice = ""
            if field.declared.HasField("oneof_index") and not field.declared.proto3_optional:
                choice = f", one of `{part.declared.oneof_decl[field.declared.oneof_index].name}`"
            rows.append(f"| `{field.declared.name}` | {self.type_of(field.declared)}{choice} | {field.comment} |")
        return "\n".join([head, "|---|---|---|", *rows]) if rows else f"{title}: empty."

    def paragraphs(self) -> Iterator[str]:
        yield HEAD.strip()
        yield " · ".join(
            f"[{short(service.name)}](#{short(service.name).lower()}-service)" for service in self.services
        )
        for service in self.services:
            yield from (f"## {short(service.name)} service", service.comment)
            if service.name.endswith("Operator"):
                yield "These methods need the [operator's token](api.md#operator-methods)."
            for method in service.members("method"):
                yield from (f"### {short(service.name)}/{method.declared.name}", method.comment)
                answer = "Each message" if method.declared.server_streaming else "Response"
                for title, name in (("Request", method.declared.input_type), (answer, method.declared.output_type)):
                    yield from (self.types[name].comment, self.table(self.types[name], title))
        yield "## Types"
        tables: dict[str, str] = {}
        while unwritten := self.linked - tables.keys():
            tables |= {name: self.table(self.types[name], "Fields") for name in unwritten}
        for name in sorted(tables, key=short):
            yield from (f"### {short(name)}", self.types[name].comment, tables[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    only_checks = parser.parse_args().check
    text = "\n\n".join(filter(None, Reference([file_part(file) for file in compile_protos()]).paragraphs())) + "\n"
    if not only_checks:
        PAGE.write_text(text, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != text:
        sys.exit("error: docs/api-reference.md is out of date; run scripts/api_reference.py")


if __name__ == "__main__":
    main()
