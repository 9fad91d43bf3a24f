"""Checks a Godot project with parsers that are not Godot's, and prints each scene's nodes."""

import json
import subprocess
import sys
from pathlib import Path

import godot_parser

project = Path(sys.argv[1])
for tool in ("parser", "linter"):
    command = [sys.executable, "-m", f"gdtoolkit.{tool}", *project.rglob("*.gd")]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
nodes = {}
for path in project.rglob("*.tscn"):
    scene = godot_parser.load(str(path))
    for resource in scene.get_ext_resources():
        assert (project / resource.path.removeprefix("res://")).is_file(), resource.path
    nodes[path.name] = " ".join(node.name for node in scene.get_nodes())
print(json.dumps(nodes))
