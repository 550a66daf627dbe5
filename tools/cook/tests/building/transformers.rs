use cellstream::AssetId;
use cellstream::pack::Pack;
use cellstream_cook::{BuildError, CellEdit, Cooker, Transformer};

use crate::site::{Site, jobs, triangles, with_actors};

const COMPONENTS: &str = "component.Saved = { persist = true, fields = { n = 'i32' } }
component.Sent = { replicate = true, fields = { n = 'i32' } }
component.Plain = { fields = { n = 'i32' } }\n";
const CAST: &str = "id = 'a', mesh = 'mat.obj', position = [20, 0, 20], assets = ['hum']
id = 'b', mesh = 'mat.obj', position = [41.3, 1, 30], rotation = [0, 30, 0], scale = 1.5
id = 'tagged', mesh = 'mat.obj', position = [20, 0, 20], tags = ['x']
id = 'hard', mesh = 'mat.obj', position = [20, 0, 20]
id = 'soft', mesh = 'mat.obj', position = [20, 0, 20]
id = 'holder', mesh = 'mat.obj', position = [20, 0, 20], references = ['hard'], soft_references = ['soft']
id = 'saved', mesh = 'mat.obj', position = [20, 0, 20], components = { Saved = {} }
id = 'sent', mesh = 'mat.obj', position = [20, 0, 20], components = { Sent = {} }
id = 'plain', mesh = 'mat.obj', position = [20, 0, 20], components = { Plain = {} }
id = 'child', mesh = 'mat.obj', parent = 'parent'
id = 'parent', mesh = 'mat.obj', position = [20, 0, 20]
id = 'far', mesh = 'rock.obj', position = [900, 0, 20]";

fn site(stack: &str) -> Site {
    let site = Site::new(&format!("{COMPONENTS}{stack}"), CAST);
    site.write("assets/all.toml", "asset = [{ id = 'hum', file = 'all.mtl' }]");
    site
}

fn names(pack: &Pack) -> String {
    let own = |cell| with_actors(pack, cell, |all| Vec::from_iter(all.iter().map(|it| it.name().to_owned())));
    let mut names: Vec<_> = pack.cells().flat_map(own).collect();
    names.sort();
    names.join(" ")
}

struct Custom(fn(&mut CellEdit<'_>));

impl Transformer for Custom {
    fn name(&self) -> &str {
        "custom"
    }

    fn transform(&self, cell: &mut CellEdit<'_>) -> Result<(), BuildError> {
        self.0(cell);
        Ok(())
    }
}

#[test]
fn batching_loses_only_ids() {
    let (plain, batched) = (site(""), site("transformer = [{ kind = 'batch' }]"));
    let ((_, before), (_, after)) = (plain.cook(), batched.cook());
    assert_eq!(names(&after), "batch:a child far hard holder parent plain saved sent soft tagged");
    assert_eq!((after.totals().triangles, after.bounds()), (before.totals().triangles, before.bounds()));
    assert_eq!(after.totals().actors, 11);

    let cell = after.cells().next().unwrap();
    let [old, new] = [&before, &after].map(|pack| triangles(pack, cell).concat());
    assert!(old.len() == new.len() && old.iter().all(|at| new.iter().any(|to| to.distance(*at) < 1e-4)));
    with_actors(&after, cell, |actors| {
        let batch = actors.iter().find(|actor| actor.name() == "batch:a").unwrap();
        assert_eq!((batch.instances().len(), batch.assets()), (2, &[AssetId::named("hum")][..]));
    });
}

#[test]
fn lists_and_the_least_count_choose_what_merges() {
    for (keys, merges) in [
        ("allow = ['mat.obj']", true),
        ("allow = ['rock.obj']", false),
        ("deny = ['mat.obj']", false),
        ("deny = ['mat']", true),
        ("allow_tags = ['x']", false),
        ("min_count = 3", false),
    ] {
        let site = site(&format!("transformer = [{{ kind = 'batch', {keys} }}]"));
        let (cooked, pack) = site.cook();
        assert_eq!(names(&pack).contains("batch:"), merges, "{keys}");
        assert_eq!(cooked.warnings.iter().len(), usize::from(keys == "deny = ['mat']"), "{keys}");
    }
}

#[test]
fn no_transformer_can_strip_a_protected_actor() {
    let site = site("");
    let (_, pack) = site.cook_with(Cooker::new(&jobs(0)).transformer(Custom(|cell| cell.strip(|_| true))));
    assert_eq!(names(&pack), "hard parent saved sent soft");
    assert_eq!((pack.cells().len(), pack.bounds().size().to_array()), (1, [20.0, 0.0, 20.0]));
    assert_eq!(pack.find_export(AssetId::named("hum")), None);
}

#[test]
fn the_world_orders_the_stack() {
    let untag = || Custom(|cell| cell.retag(|_| Some(Vec::new())));
    for (stack, is_merged) in
        [("{ kind = 'custom' }, { kind = 'batch' }", true), ("{ kind = 'batch' }", false)]
    {
        let site = site(&format!("transformer = [{stack}]"));
        let (_, pack) = site.cook_with(Cooker::new(&jobs(0)).transformer(untag()));
        assert_eq!(!names(&pack).contains("tagged"), is_merged);
    }
    site("transformer = [{ kind = 'bach', min_count = 3 }]")
        .refuses(Cooker::new(&jobs(0)), "did you mean `batch`");
    Site::new("", "id = 'batch:a'").refuses(Cooker::new(&jobs(0)), "starts with `batch:`");
}
