"""Keeps a copy of the tree in which Linux passes for macOS. Usage: copy_tree.py DIRECTORY"""

import os
import re
import sys
from pathlib import Path

STAND_IN = Path("tests/macos")
LEFT_OUT = {".git", "target", "dist", "fuzz", "__pycache__"}
OTHER_SYSTEM = {b"linux": b"macos", b"macos": b"linux"}


def convert_source(text: bytes) -> bytes:
    text = re.sub(rb'(?<=target_os = ")(linux|macos)(?=")', lambda name: OTHER_SYSTEM[name[0]], text)
    # macOS has no /proc, so code that both systems share must not find one here either.
    return re.sub(rb'"/proc\b', b'"/no-proc', text)


def convert_manifest(text: bytes) -> bytes:
    # The real nix stays under another name, so that it keeps its features and is not built again.
    stand_in = f'nix = {{ package = "macos-stand-in", path = "{STAND_IN}" }}\n'.encode()
    text, count = re.subn(rb"(?m)^nix = \{", stand_in + b'real-nix = { package = "nix",', text)
    if count == 0:
        sys.exit("copy_tree.py: Cargo.toml has no line for nix")
    return text


def converted(path: Path) -> bytes:
    text = path.read_bytes()
    if path == Path("Cargo.toml"):
        return convert_manifest(text)
    if path.suffix == ".rs" and not path.is_relative_to(STAND_IN):
        return convert_source(text)
    return text


def files_and_links(root: Path) -> set[Path]:
    found = set()
    for directory, folders, files in os.walk(root):
        links = [name for name in folders if Path(directory, name).is_symlink()]
        found.update(Path(directory, name).relative_to(root) for name in files + links if name not in LEFT_OUT)
        # Cargo marks each of its target directories with this file.
        folders[:] = [name for name in folders if name not in LEFT_OUT]
        folders[:] = [name for name in folders if not Path(directory, name, "CACHEDIR.TAG").exists()]
    return found


def update(path: Path, copy: Path) -> None:
    """Leaves a file alone if it is up to date, since cargo rebuilds by its time."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.is_symlink():
        copy.unlink(missing_ok=True)
        copy.symlink_to(path.readlink())
        return
    text = converted(path)
    if not copy.exists() or copy.read_bytes() != text:
        copy.write_bytes(text)
    copy.chmod(path.stat().st_mode)


def main(destination: Path) -> None:
    paths = files_and_links(Path())
    for path in files_and_links(destination) - paths:
        (destination / path).unlink()
    for path in paths:
        update(path, destination / path)


main(Path(sys.argv[1]))
