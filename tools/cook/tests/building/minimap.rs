use cellstream::pack::Bounds;
use cellstream::{AssetId, World};

use crate::site::{Site, jobs};

#[test]
fn the_minimap_shows_what_is_on_top_where_its_bounds_say() {
    let actors = "id = 'ground', mesh = 'mat.obj', position = [100, 0, -50], scale = [10, 1, 5]
        id = 'rock', mesh = 'rock.obj', position = [40, 0, -80], scale = 2
        id = 'buried', mesh = 'rock.obj', position = [150, -20, -80]
        id = 'later', mesh = 'rock.obj', position = [150, 0, -20], layers = ['fair']
        id = 'islet', mesh = 'rock.obj', position = [250, 0, -50]";
    let site =
        Site::new("layer = [{ name = 'fair', initial = 'unloaded' }]\nminimap = { max_size = 300 }", actors);
    let mut world = World::builder(&jobs(0)).build(site.cook().1).unwrap();
    world.request(AssetId::named("minimap")).unwrap();
    world.settle(|_, _| {});
    let bytes = |id| world.asset(AssetId::named(id)).unwrap().bytes();
    let (map, covered) =
        (image::load_from_memory(bytes("minimap")).unwrap().into_rgba8(), bytes("minimap.bounds"));
    let Bounds { min, max } = *bytemuck::from_bytes(covered);
    assert_eq!((min.x, min.z, max.z, map.height()), (0.0, -100.0, 0.0, 100));
    assert_eq!(f64::from(map.width()), max.x);

    let at = |x: f64, z: f64| map.get_pixel((x - min.x) as u32, (z - min.z) as u32).0;
    assert_eq!([at(40.0, -20.0), at(220.0, -50.0)], [[0, 0, 255, 255], [0; 4]]);
    assert_eq!([at(150.0, -80.0), at(150.0, -20.0)], [[0, 255, 0, 255]; 2]);
    for [red, green, blue, _] in [at(40.0, -80.0), at(250.0, -50.0)] {
        assert!(red / 2 > green.max(blue), "{red} {green} {blue}");
    }
    assert!((0..200).all(|x| (0..100).all(|z| map.get_pixel(x, z)[3] == 255)), "the ground has a hole");
}
