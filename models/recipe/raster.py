"""A small z-buffer renderer for coloured triangles."""

import numpy as np
from numba import njit

FAR = np.float32(-1e9)


@njit(fastmath=True, cache=True)
def vertex_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    normals = np.zeros_like(vertices)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            part = (vertices[b, u] - vertices[a, u]) * (vertices[c, v] - vertices[a, v])
            part -= (vertices[b, v] - vertices[a, v]) * (vertices[c, u] - vertices[a, u])
            normals[a, axis] += part
            normals[b, axis] += part
            normals[c, axis] += part
    for i in range(len(normals)):
        length = np.sqrt(normals[i, 0] ** 2 + normals[i, 1] ** 2 + normals[i, 2] ** 2) + 1e-12
        for axis in range(3):
            normals[i, axis] /= length
    return normals


@njit(fastmath=True, cache=True)
def rasterise(
    points: np.ndarray, triangles: np.ndarray, colours: np.ndarray, image: np.ndarray, depth: np.ndarray
) -> None:
    """Draw into `image` and `depth`. Points are in pixels, and a larger z is nearer."""
    height, width = depth.shape
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, bx, cx = points[a, 0], points[b, 0], points[c, 0]
        left, right = max(int(np.ceil(min(ax, bx, cx))), 0), min(int(np.floor(max(ax, bx, cx))), width - 1)
        if left > right:
            continue
        ay, by, cy = points[a, 1], points[b, 1], points[c, 1]
        top, bottom = max(int(np.ceil(min(ay, by, cy))), 0), min(int(np.floor(max(ay, by, cy))), height - 1)
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if abs(area) < 1e-9:
            continue
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                wa = ((bx - x) * (cy - y) - (by - y) * (cx - x)) / area
                wb = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) / area
                wc = 1 - wa - wb
                if min(wa, wb, wc) < -1e-5:
                    continue
                z = wa * points[a, 2] + wb * points[b, 2] + wc * points[c, 2]
                if z > depth[y, x]:
                    depth[y, x] = z
                    for k in range(colours.shape[1]):
                        image[y, x, k] = wa * colours[a, k] + wb * colours[b, k] + wc * colours[c, k]


@njit(fastmath=True, cache=True)
def visibility(points: np.ndarray, depth: np.ndarray, softness: float) -> np.ndarray:
    """How far each point is out of shadow, given the depth map as the light sees it."""
    seen = np.ones(len(points), np.float32)
    height, width = depth.shape
    for i in range(len(points)):
        x, y = int(points[i, 0] + 0.5), int(points[i, 1] + 0.5)
        if 1 <= x < width - 1 and 1 <= y < height - 1:
            total = 0.0
            for row in range(y - 1, y + 2):
                for column in range(x - 1, x + 2):
                    total += min(max(2 - (depth[row, column] - points[i, 2]) / softness, 0.0), 1.0)
            seen[i] = total / 9
    return seen


@njit(fastmath=True, cache=True)
def shade(
    albedo: np.ndarray,
    gloss: np.ndarray,
    normals: np.ndarray,
    lit: np.ndarray,
    openness: np.ndarray,
    lights: np.ndarray,
    strengths: np.ndarray,
) -> np.ndarray:
    """Colour each vertex. `lights` are the key and fill directions; `strengths` are key, fill and ambient."""
    colours = np.empty_like(albedo)
    key, fill = lights[0], lights[1]
    half = np.array([key[0], key[1], key[2] + 1])
    half /= np.sqrt((half**2).sum())
    for i in range(len(albedo)):
        x, y, z = normals[i, 0], normals[i, 1], normals[i, 2]
        direct = strengths[0] * lit[i] * max(x * key[0] + y * key[1] + z * key[2], 0.0)
        soft = strengths[1] * max(x * fill[0] + y * fill[1] + z * fill[2], 0.0) + strengths[2]
        shine = gloss[i] * lit[i] * max(x * half[0] + y * half[1] + z * half[2], 0.0) ** 24
        brightness = (direct * np.sqrt(openness[i]) + soft * openness[i]) ** 0.7
        for k in range(3):
            colours[i, k] = albedo[i, k] * brightness + shine * openness[i]
    return colours
