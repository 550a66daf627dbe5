//! The manual's Rust, as doctests. They are here because this crate has every library and feature that a page uses.

macro_rules! pages {
    ($($name:ident $path:literal)+) => {$(
        #[doc = include_str!(concat!("../../../", $path))]
        struct $name;
    )+};
}

pages! {
    Readme "README.md"
    Agents "docs/agents.md"
    Animation "docs/animation.md"
    Builders "docs/builders.md"
    Collision "docs/collision.md"
    Components "docs/components.md"
    Detail "docs/detail.md"
    Embedding "docs/embedding.md"
    Framework "docs/framework.md"
    Generation "docs/generation.md"
    Installing "docs/installing.md"
    Jobs "docs/jobs.md"
    Markers "docs/markers.md"
    Memory "docs/memory.md"
    Models "docs/models.md"
    Navigation "docs/navigation.md"
    Networking "docs/networking.md"
    Packaging "docs/packaging.md"
    Paths "docs/paths.md"
    Persistence "docs/persistence.md"
    Prefabs "docs/prefabs.md"
    Profiling "docs/profiling.md"
    Renderers "docs/renderers.md"
    Report "docs/report.md"
    Schedules "docs/schedules.md"
    SmartObjects "docs/smart-objects.md"
    Sources "docs/sources.md"
    Spawners "docs/spawners.md"
    Tiers "docs/tiers.md"
    Unpacked "docs/unpacked.md"
}
