"""Writes 18% grey with OpenEXR's own library: half clear, as one channel, and among other layers and parts."""

import numpy as np
import OpenEXR


def plane(value):
    return np.full((90, 160), value, np.float16)


def grey(prefix, alpha):
    return {prefix + name: plane(0.18) for name in "RGB"} | {prefix + "A": plane(alpha)}


def header(compression=OpenEXR.ZIP_COMPRESSION):
    return {"compression": compression, "type": OpenEXR.scanlineimage}


other = {f"ViewLayer.AO.{name}": plane(1) for name in "RGB"}
OpenEXR.File(header(), grey("", 0.5)).write("smoke.exr")
OpenEXR.File(header(), other | grey("ViewLayer.Combined.", 1)).write("layers.exr")
parts = [OpenEXR.Part(header(), other, "ViewLayer.AO")]
parts.append(
    OpenEXR.Part(header(), grey("ViewLayer.Combined.", 1), "ViewLayer.Combined")
)
OpenEXR.File(parts).write("parts.exr")
OpenEXR.File(
    header(OpenEXR.DWAA_COMPRESSION), other | grey("ViewLayer.Combined.", 1)
).write("dwaa.exr")
OpenEXR.File(header(), {"Y": plane(0.18)}).write("grey.exr")
white = OpenEXR.Part(header(), {name: plane(1) for name in "RGB"}, "diffuse")
OpenEXR.File([white, OpenEXR.Part(header(), grey("", 1), "rgba")]).write("named.exr")
