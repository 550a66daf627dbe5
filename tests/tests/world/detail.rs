//! Which mips are resident, and when.

use cellstream::pack::Kind;
use cellstream::{AssetId, Event, Source, State};
use cellstream_tests::{Host, Site, dds, disk};

use crate::site;

const SIDE: u32 = 512;
/// A texel of the second finest mip, on a poster of 4 m, covers a pixel from this far at the default resolution.
const FINEST_RANGE: f64 = 935.0 * 4.0 / (SIDE / 2) as f64;

/// Posters along the x axis, each with a texture of its own.
fn gallery(places: &[f64]) -> Site {
    let site = site();
    site.write("world.toml", "grid = [{ name = 'main', cell_size = 16, loading_range = 2000 }]");
    for (nth, &x) in places.iter().enumerate() {
        site.write(&format!("{nth}.dds"), dds(SIDE, nth as u64));
        site.poster(&nth.to_string(), 4.0, &format!("{nth}.dds"));
        site.actor(&format!("poster{nth}"), x, &format!("mesh = '{nth}.obj'"));
    }
    site.cook();
    site
}

fn texture(nth: usize) -> AssetId {
    AssetId::of(Kind::Mips, &format!("{nth}.dds"))
}

/// How many levels each texture lacks.
fn lacking<const N: usize>(host: &Host) -> [u8; N] {
    std::array::from_fn(|nth| host.world.detail(texture(nth)).map(|(resident, all)| all - resident).unwrap())
}

#[test]
fn each_doubling_of_distance_drops_a_mip_and_pacing_drops_none() {
    let site = gallery(&[0.9 * FINEST_RANGE, 1.7 * FINEST_RANGE, 3.4 * FINEST_RANGE, 1900.0]);
    let mut host = Host::plain(&site);
    let camera = host.add(Source::at([0.0; 3]));
    host.settle();
    let all = host.world.detail(texture(0)).unwrap().1;
    assert!(all >= 2 && lacking(&host) == [0, 1, 2, all], "{:?}", lacking::<4>(&host));

    for start in (0..40).map(|step| f64::from(step) * 0.37) {
        let mut lap = || {
            [start, start + 0.9, start + 0.45].map(|x| {
                host.world.move_source(camera, [-x, 0.0, 0.0]).unwrap();
                host.settle().len()
            })
        };
        let [_, _, third] = [lap(), lap(), lap()];
        assert_eq!(third, [0; 3], "pacing from {start}");
    }
    host.world.set_source(camera, Source::at([0.0; 3]).resolution(0.0)).unwrap();
    host.settle();
    assert_eq!(lacking(&host), [all; 4]);
    host.unload();
}

#[test]
fn a_cell_arrives_before_its_detail_and_outlasts_it() {
    let site = gallery(&[1.0, 17.0, 33.0]);
    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]).resolution(1e5));
    let (mut shown, mut levels) = (0, 0);
    host.settle_with(|world, event| match event {
        Event::Swap(_) => shown += 1,
        Event::AssetReady(id) if world.asset(id).unwrap().refines().is_some() => {
            levels += usize::from(shown > 0);
        }
        _ => {}
    });
    let (whole, all) = (host.world.stats().resident_bytes, host.world.detail(texture(0)).unwrap().1);
    assert_eq!((lacking(&host), levels), ([0; 3], 3 * usize::from(all)));

    for budget in [whole * 4 / 5, whole / 2, whole / 8] {
        for is_device in [false, true] {
            let budgets = if is_device { [64 << 20, budget] } else { [budget, usize::MAX] };
            let mut host =
                Host::simulated(&site, disk(3), |it| it.memory_budget(budgets[0]).device_budget(budgets[1]));
            host.add(Source::at([0.0; 3]).resolution(1e5));
            host.settle();
            let lacking = lacking::<3>(&host);
            assert_eq!((host.actors(State::Activated).len(), host.world.failures().count()), (3, 0));
            assert!(lacking.is_sorted() && lacking[2] > 0, "{lacking:?} with {budgets:?}");
            host.unload();
        }
    }
}

#[test]
fn a_level_that_could_never_fit_keeps_out_no_other() {
    let site = gallery(&[1.0]);
    site.write("1.dds", dds(SIDE / 4, 1));
    site.poster("1", 0.1, "1.dds");
    site.actor("poster1", 900.0, "mesh = '1.obj'");
    let finest = {
        let pack = site.cook();
        pack.group(pack.levels(texture(0)).last().unwrap().group).len
    };
    for budgets in [[finest, usize::MAX], [64 << 20, finest]] {
        let mut host =
            Host::simulated(&site, disk(3), |it| it.memory_budget(budgets[0]).device_budget(budgets[1]));
        host.add(Source::at([0.0; 3]).resolution(1e7));
        host.settle();
        assert!(host.world.detail(texture(1)).unwrap().1 > 0);
        assert_eq!((lacking(&host), host.world.failures().count()), ([1, 0], 0), "{budgets:?}");
        host.unload();
    }
}

#[test]
fn a_shortfall_of_detail_alone_does_not_stop_prefetching() {
    let site = gallery(&[1.0, 9000.0]);
    let mut host = Host::simulated(&site, disk(3), |it| it.device_budget(20_000));
    host.add(Source::at([0.0; 3]).goal([9000.0, 0.0, 0.0]));
    host.settle();
    let stats = host.world.stats();
    assert!(stats.shortfall_bytes > 0 && stats.cached_bytes > 0, "{stats:?}");
    assert!((0..20).all(|_| host.frame().is_empty()) && host.world.stats() == stats);
    host.unload();
}

#[test]
fn the_host_can_ask_for_detail_at_any_distance() {
    let site = gallery(&[1900.0]);
    let mut host = Host::plain(&site);
    let all = host.world.request_detail(texture(0), u8::MAX);
    host.settle();
    assert_eq!(host.world.detail(texture(0)), Some((all, all)));
    host.add(Source::at([0.0; 3]));
    for level in [1, 0] {
        host.world.request_detail(texture(0), level);
        host.settle();
        assert_eq!(host.world.detail(texture(0)), Some((level, all)));
    }
    assert_eq!(host.world.request_detail(AssetId::named("nothing"), 3), 0);
    host.unload();
}
