//! Streaming in a process that is short of descriptors, or forbidden io_uring.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use cellstream::io::{Backend, BackendKind};
use cellstream::pack::write::{Contents, PackWriter, SegmentWriter};
use cellstream::pack::{GroupId, Kind, Object, RootInfo, Settings};
use cellstream::{AssetId, Source, World};
use cellstream_tests::{Host, Site, Town, in_own_process, threaded_jobs};
use rustix::process::{Resource, Rlimit, setrlimit};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::{failures, site};

/// Writes a root for each name, whose bytes are that name, and a segment for every 80 of them.
fn write_roots(site: &Site, names: &[String]) {
    let writer = PackWriter::new(&site.pack()).unwrap();
    let segments = Vec::from_iter(names.chunks(80).map(|names| {
        let mut segment = SegmentWriter::default();
        for name in names {
            let id = AssetId::of(Kind::File, name);
            let file = Object { id, kind: Kind::File, name, links: &[], bytes: name.as_bytes() };
            let entry =
                Object { id: AssetId::named(name), kind: Kind::Entry, name, links: &[id], bytes: &[] };
            segment.push(&[file, entry], &[]).unwrap();
        }
        writer.write(segment).unwrap()
    }));
    let roots = (0..).map(GroupId).zip(names);
    let roots = roots.map(|(group, name)| RootInfo { id: AssetId::named(name), name, group }).collect();
    writer.commit(&segments, &Contents { roots, ..Contents::empty(&Settings::default()) }).unwrap();
}

#[test]
fn ten_thousand_roots_load_with_64_descriptors() {
    in_own_process("restricted::ten_thousand_roots_load_with_64_descriptors", || {
        let (site, mut names) = (site(), Vec::from_iter((0..10_000).map(|nth| format!("root{nth}"))));
        write_roots(&site, &names);
        assert!(site.pack_files().len() > 125);
        fastrand::Rng::with_seed(1).shuffle(&mut names);
        setrlimit(Resource::Nofile, Rlimit { current: Some(64), maximum: Some(64) }).unwrap();
        for backend in [Backend::Auto, Backend::Threads] {
            let mut host = Host::mount(&site, &threaded_jobs(), |world| world.io(backend));
            let roots = Vec::from_iter(names.iter().map(|name| host.request(name)));
            assert_eq!(failures(host.settle()).first().map(ToString::to_string), None);
            for (name, root) in names.iter().zip(roots) {
                assert_eq!(host.world.asset(root).unwrap().bytes(), name.as_bytes());
            }
            let spare: Result<Vec<_>, _> = (0..16).map(|_| std::fs::File::open(site.pack())).collect();
            assert!(spare.is_ok(), "the host is left too few descriptors");
            host.unload();
        }
    });
}

/// Has this thread, and all that it starts, refused io_uring as a container's default profile does.
fn forbid_io_uring() {
    let calls = [libc::SYS_io_uring_setup, libc::SYS_io_uring_enter, libc::SYS_io_uring_register];
    let rules = BTreeMap::from(calls.map(|call| (call, Vec::new())));
    let (refusal, machine) =
        (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH.try_into().unwrap());
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, machine).unwrap();
    seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
}

/// The events of each leg of a walk. They are sorted, because the disk decides their order within a leg.
fn walk(host: &mut Host) -> Vec<Vec<String>> {
    let camera = host.add(Source::at([0.0; 3]));
    let leg = |step| {
        host.world.move_source(camera, [f64::from(step) * 30.0; 3]).unwrap();
        let mut events = Vec::from_iter(host.settle().iter().map(|event| format!("{event:?}")));
        events.sort_unstable();
        events
    };
    (0..7).map(leg).collect()
}

#[test]
fn forbidden_io_uring_falls_back_says_so_and_gives_the_same_events() {
    in_own_process("restricted::forbidden_io_uring_falls_back_says_so_and_gives_the_same_events", || {
        let (site, jobs) = (site(), threaded_jobs());
        Town { seed: 4, side: 6 }.cook(&site);
        let mut free = Host::mount(&site, &jobs, |world| world);
        assert_eq!(free.world.backend() == BackendKind::Uring, free.world.backend_fallback().is_none());
        let expected = walk(&mut free);
        assert!(expected.iter().all(|leg| !leg.is_empty()));

        forbid_io_uring();
        let mut host = Host::mount(&site, &jobs, |world| world);
        assert_eq!(host.world.backend(), BackendKind::Threads);
        assert_eq!(host.world.backend_fallback().unwrap().kind(), ErrorKind::PermissionDenied);
        assert_eq!(walk(&mut host), expected);
        assert_eq!(host.snapshot(), free.snapshot());
        host.unload();

        let refusal = World::builder(&jobs).io(Backend::Uring).mount(site.pack()).unwrap_err().to_string();
        assert!(refusal.contains("choose the thread pool"), "{refusal}");
    });
}
