"""Have Cycles say what each pixel sees. One ray a pixel and a hard sun leave no noise."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from look import Look
from maths import Array
from stage import Stage

SKY_DEPTH = 1e5


@dataclass(frozen=True)
class Passes:
    depth: Array
    normal: Array
    colour: Array
    finish: Array  # glow, gloss, mist
    sunlight: Array


def _mesh(stage: Stage) -> Any:
    parts = stage.parts
    starts = np.cumsum([0] + [len(part.points) for part in parts])
    points = np.concatenate([part.points for part in parts])
    triangles = np.concatenate(
        [part.triangles + starts[i] for i, part in enumerate(parts)]
    )
    mesh = bpy.data.meshes.new("set")
    mesh.from_pydata(points.tolist(), [], triangles.tolist())
    smooth = np.concatenate(
        [np.full(len(part.triangles), part.smooth) for part in parts]
    )
    mesh.polygons.foreach_set("use_smooth", smooth)
    material = bpy.data.materials.new("white")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    white = nodes.new("ShaderNodeBsdfDiffuse")
    white.inputs["Color"].default_value = (1, 1, 1, 1)
    links.new(white.outputs[0], nodes["Material Output"].inputs[0])
    for name in ("colour", "finish"):
        values = np.concatenate(
            [getattr(part, name) for part in parts], dtype=np.float32
        )
        mesh.attributes.new(name, "FLOAT_VECTOR", "CORNER").data.foreach_set(
            "vector", values.ravel()
        )
        source, output = (
            nodes.new("ShaderNodeAttribute"),
            nodes.new("ShaderNodeOutputAOV"),
        )
        source.attribute_name = output.name = name
        links.new(source.outputs["Vector"], output.inputs["Color"])
        bpy.context.view_layer.aovs.add().name = name
    mesh.materials.append(material)
    return mesh


def _populate(scene: Any, stage: Stage, look: Look) -> None:
    lens = bpy.data.cameras.new("lens")
    lens.sensor_fit = "VERTICAL"
    lens.lens = lens.sensor_height / stage.span
    lens.shift_y = stage.horizon - 0.5
    lens.clip_end = SKY_DEPTH
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.camera.rotation_euler = (np.pi / 2, 0, 0)
    light = bpy.data.lights.new("sun", "SUN")
    light.energy, light.angle = np.pi, 0
    sun = bpy.data.objects.new("sun", light)
    sun.rotation_euler = (
        Vector(stage.sunward(look.key_from)).to_track_quat("Z", "Y").to_euler()
    )
    for item in (scene.camera, sun, bpy.data.objects.new("set", _mesh(stage))):
        scene.collection.objects.link(item)


def _load(path: Path) -> Array:
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = "Non-Color"
    width, height = image.size
    pixels = np.empty(width * height * 4, np.float32)
    image.pixels.foreach_get(pixels)
    bpy.data.images.remove(image)
    return pixels.reshape(height, width, 4)[::-1, :, :3].copy()


def trace(stage: Stage, look: Look, width: int, height: int) -> Passes:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    _populate(scene, stage, look)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.cycles.samples, scene.cycles.max_bounces = 1, 0
    scene.cycles.filter_width = 0.01
    scene.cycles.use_denoising = scene.cycles.use_auto_tile = False
    bpy.context.view_layer.use_pass_z = bpy.context.view_layer.use_pass_normal = True
    scene.use_nodes = True
    tree = scene.node_tree
    names = ("Depth", "Normal", "colour", "finish", "Image")
    with TemporaryDirectory() as folder:
        files = tree.nodes.new("CompositorNodeOutputFile")
        files.base_path = folder
        files.format.file_format, files.format.exr_codec = "OPEN_EXR", "NONE"
        files.file_slots.clear()
        for name in names:
            tree.links.new(
                tree.nodes["Render Layers"].outputs[name], files.file_slots.new(name)
            )
        bpy.ops.render.render()
        depth, normal, colour, finish, sun = (
            _load(Path(folder, f"{name}0001.exr")) for name in names
        )
    return Passes(
        np.minimum(depth[..., 0], SKY_DEPTH), normal, colour, finish, sun[..., 0]
    )
