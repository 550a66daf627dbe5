// Meshes under a sun and a sky, their shadows, and lines. Positions are offsets from the eye, and colours are linear.

struct Frame {
    to_clip: mat4x4f,
    from_clip: mat4x4f,
    to_shadow: mat4x4f,
    sun: vec3f,
    fog_range: f32,
    shadow_texel: f32,
}

struct Material {
    colour: vec4f,
    emissive: vec3f,
    cutoff: f32,
    unlit: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var image_sampler: sampler;
@group(2) @binding(0) var image: texture_2d<f32>;
@group(3) @binding(0) var shadows: texture_depth_2d;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;

const SUNLIGHT = vec3f(1.15, 1.02, 0.80);
const SKYLIGHT = vec3f(0.30, 0.37, 0.50);
const GROUNDLIGHT = vec3f(0.18, 0.17, 0.13);
const ZENITH = vec3f(0.13, 0.32, 0.75);
const HAZE = vec3f(0.62, 0.73, 0.86);

// Meshes

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
}

struct Instance {
    @location(4) x: vec3f,
    @location(5) y: vec3f,
    @location(6) z: vec3f,
    @location(7) origin: vec3f,
}

struct Point {
    @builtin(position) clip: vec4f,
    // At the centroid, since a sliver's values run wild at a pixel's centre that lies outside it.
    @location(0) @interpolate(perspective, centroid) colour: vec4f,
    @location(1) offset: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
}

fn project(vertex: Vertex, instance: Instance, to_clip: mat4x4f) -> Point {
    let axes = mat3x3f(instance.x, instance.y, instance.z);
    let offset = axes * vertex.position + instance.origin;
    // Cofactors keep a normal upright under any scale. Its sign is settled for each pixel.
    let normal = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * vertex.normal;
    let unit = normal * inverseSqrt(max(dot(normal, normal), 1e-36));
    return Point(to_clip * vec4f(offset, 1.0), vertex.colour * material.colour, offset, unit, vertex.uv);
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Point {
    return project(vertex, instance, frame.to_clip);
}

fn base_colour(point: Point) -> vec4f {
    return point.colour * textureSample(image, image_sampler, point.uv);
}

fn shade(point: Point) -> vec4f {
    let base = base_colour(point);
    // This always faces the eye, so it serves back faces and mirrored copies too.
    let face = normalize(cross(dpdy(point.offset), dpdx(point.offset)));
    var normal = face;
    if dot(point.normal, point.normal) > 1e-6 {
        normal = normalize(faceForward(point.normal, -face, point.normal));
    }
    let direct = SUNLIGHT * max(dot(normal, frame.sun), 0.0) * sunshine(point.offset, face);
    let ambient = mix(GROUNDLIGHT, SKYLIGHT, normal.y * 0.5 + 0.5);
    let light = base.rgb * (direct + ambient) + material.emissive;
    // Bright light is eased towards white, so that pale faces in the sun stay apart.
    let colour = select(light * inverseSqrt(1.0 + light * light), base.rgb, material.unlit > 0.0);
    let fog = 1.0 - exp(-4.0 * pow(length(point.offset) / frame.fog_range, 1.6));
    return vec4f(mix(colour, sky(normalize(point.offset)), fog), base.a);
}

@fragment
fn opaque(point: Point) -> @location(0) vec4f {
    return vec4f(shade(point).rgb, 1.0);
}

@fragment
fn masked(point: Point) -> @location(0) vec4f {
    let colour = shade(point);
    if colour.a < material.cutoff {
        discard;
    }
    return vec4f(colour.rgb, 1.0);
}

@fragment
fn blended(point: Point) -> @location(0) vec4f {
    return shade(point);
}

// Shadows

@vertex
fn place_shadow(vertex: Vertex, instance: Instance) -> Point {
    return project(vertex, instance, frame.to_shadow);
}

@fragment
fn cut_shadow(point: Point) {
    if base_colour(point).a < material.cutoff {
        discard;
    }
}

// The share of the sun that reaches a point of a face. Shadows fade out towards the edge of their map.
fn sunshine(offset: vec3f, face: vec3f) -> f32 {
    // A point that is lifted clear of the texels around it does not shade itself.
    let at = (frame.to_shadow * vec4f(offset + face * frame.shadow_texel * 2.0, 1.0)).xyz;
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let step = 0.5 / vec2f(textureDimensions(shadows));
    let lit = textureSampleCompareLevel(shadows, shadow_sampler, uv + step, at.z)
        + textureSampleCompareLevel(shadows, shadow_sampler, uv - step, at.z)
        + textureSampleCompareLevel(shadows, shadow_sampler, uv + vec2f(step.x, -step.y), at.z)
        + textureSampleCompareLevel(shadows, shadow_sampler, uv - vec2f(step.x, -step.y), at.z);
    let edge = abs(vec3f(at.xy, at.z * 2.0 - 1.0));
    return mix(lit / 4.0, 1.0, smoothstep(0.85, 1.0, max(edge.x, max(edge.y, edge.z))));
}

// The sky

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

fn sky(direction: vec3f) -> vec3f {
    let glow = pow(max(dot(direction, frame.sun), 1e-6), 24.0);
    return mix(ZENITH, HAZE, exp(-4.0 * max(direction.y, 0.0))) + SUNLIGHT * glow * 0.25;
}

// One triangle that covers the view, behind everything.
@vertex
fn place_sky(@builtin(vertex_index) index: u32) -> Ray {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Ray(vec4f(corner, 0.0, 1.0), (frame.from_clip * vec4f(corner, 1.0, 1.0)).xyz);
}

@fragment
fn paint_sky(ray: Ray) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    return vec4f(sky(direction) + SUNLIGHT * smoothstep(0.9995, 0.9998, dot(direction, frame.sun)), 1.0);
}

// Lines

struct LineEnd {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) colour: vec3f,
}

@vertex
fn place_line(@location(0) offset: vec3f, @location(1) srgb: vec4f) -> LineEnd {
    return LineEnd(frame.to_clip * vec4f(offset, 1.0), pow(srgb.rgb, vec3f(2.2)));
}

@fragment
fn paint_line(end: LineEnd) -> @location(0) vec4f {
    return vec4f(end.colour, 1.0);
}
