//! A studio's own objects, links and roots.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cellstream::AssetId;
use cellstream::pack::Kind;
use cellstream_cook::graph::{Content, Importer, Link, Objects};
use cellstream_cook::{BuildError, Cooker};

use crate::game::{Game, settle, sorted};

/// An importer that is one function.
struct Studio<F>(F);

impl<F: Fn(&mut Objects<'_>) -> Result<(), BuildError> + Send + Sync> Importer for Studio<F> {
    fn name(&self) -> &str {
        "studio"
    }

    fn version(&self) -> u32 {
        1
    }

    fn import(&self, _: &Path, objects: &mut Objects<'_>) -> Result<(), BuildError> {
        self.0(objects)
    }
}

fn cooker<'a>(
    game: &'a Game,
    import: impl Fn(&mut Objects<'_>) -> Result<(), BuildError> + Send + Sync + 'a,
) -> Cooker<'a> {
    Cooker::new(&game.jobs).importer(Studio(import))
}

#[test]
fn objects_and_entries_link_to_each_other_and_actors_name_both() {
    let game = Game::new();
    game.write("base/actors/inn.toml", "id = 'inn'\nassets = ['song']");
    game.write("base/assets/more.toml", "asset = [{ id = 'lute', file = 'lute.ogg', links = ['tuning'] }]");
    game.write("base/lute.ogg", "twang");
    game.write("base/texts/verse.txt", "la la");
    let import = |objects: &mut Objects<'_>| {
        objects.add("song", Content::bytes("do re mi")).links(Link::Required, ["lute", "verse"]);
        objects.add("tuning", Content::file("./texts\\verse.txt")).links(Link::Required, ["song"]);
        objects.add("verse", Content::step(["texts/verse.txt"], [], |it| Ok(it[0].to_ascii_uppercase())));
        Ok(())
    };
    game.cook_with(cooker(&game, import), "base");
    let world = game.world(0.0);
    for (id, file, bytes) in [
        ("song", "studio:song", "do re mi"),
        ("lute", "lute.ogg", "twang"),
        ("tuning", "texts/verse.txt", "la la"),
        ("verse", "studio:verse", "LA LA"),
    ] {
        let asset = world.asset(AssetId::named(id)).unwrap();
        assert_eq!((asset.content().name(), asset.bytes()), (file, bytes.as_bytes()));
    }
}

#[test]
fn a_step_runs_again_only_if_its_files_or_settings_change_or_the_cache_is_lost() {
    let (game, runs) = (Game::new(), Arc::new(AtomicUsize::new(0)));
    let cook = |text: &str, copies: u8| {
        game.write("base/verse.txt", text);
        let import = |objects: &mut Objects<'_>| {
            let runs = Arc::clone(&runs);
            let repeat = move |files: &[Vec<u8>]| {
                runs.fetch_add(1, Relaxed);
                Ok(files[0].repeat(copies.into()))
            };
            objects.add("verse", Content::step(["verse.txt"], [copies], repeat)).root();
            Ok(())
        };
        game.cook_with(cooker(&game, import).cache(game.path("cache")), "base");
        let mut world = game.world(0.0);
        world.request(AssetId::named("verse")).unwrap();
        settle(&mut world);
        assert_eq!(
            world.asset(AssetId::named("verse")).unwrap().bytes(),
            text.repeat(copies.into()).as_bytes()
        );
        runs.swap(0, Relaxed)
    };
    assert_eq!([cook("la", 2), cook("la", 2), cook("lo", 2), cook("lo", 3), cook("la", 2)], [1, 0, 1, 1, 0]);
    std::fs::remove_dir_all(game.path("cache")).unwrap();
    assert_eq!(cook("la", 2), 1);
}

#[test]
fn every_mistake_of_an_importer_names_what_is_at_fault() {
    let game = Game::new();
    let import = |objects: &mut Objects<'_>| {
        objects.add("quest", Content::bytes([])).links(Link::Debug, ["creek"]).defined_in("quests.txt");
        objects.add("boss", Content::bytes([]));
        objects.add("", Content::bytes([]));
        objects.add("lost", Content::file("echo.og"));
        objects.add("far", Content::step(["/etc/far"], [], |_| Ok(Vec::new())));
        objects.add("bad", Content::step(["echo.ogg"], [], |_| Err("no header".into())));
        Ok(())
    };
    let said = cooker(&game, import).check(game.path("base")).unwrap_err().to_string();
    for words in [
        "unknown asset `creek`, which `quest` links to",
        "did you mean `creak`?",
        "quests.txt",
        "the asset `boss` is declared twice",
        "the importer `studio` adds an object with the id ``",
        "the file `echo.og` does not exist",
        "the path `/etc/far` is absolute",
        "cannot make the asset `bad`: no header",
    ] {
        assert!(said.contains(words), "{words} is not in:\n{said}");
    }

    game.write("base/actors/inn.toml", "id = 'inn'\nassets = ['song']");
    let said = cooker(&game, |_| Err("no licence".into())).check(game.path("base")).unwrap_err().to_string();
    assert!(said.contains("the importer `studio` failed: no licence") && !said.contains("song"), "{said}");
}

/// The objects that the links of these sorts lead to from `starts`.
fn follow(
    links: &[Vec<(Link, usize)>],
    sorts: &[Link],
    starts: impl IntoIterator<Item = usize>,
) -> BTreeSet<usize> {
    let mut reached = BTreeSet::from_iter(starts);
    loop {
        let next = reached.iter().flat_map(|&it| &links[it]).filter(|(sort, _)| sorts.contains(sort));
        let grown = BTreeSet::from_iter(next.map(|&(_, to)| to).chain(reached.iter().copied()));
        if std::mem::replace(&mut reached, grown).len() == reached.len() {
            return reached;
        }
    }
}

#[test]
fn a_root_loads_just_what_it_requires_from_the_fewest_groups_with_each_content_once() {
    const COUNT: usize = 24;
    let game = Game::new();
    ["base/assets/all.toml", "base/actors/all.toml"].iter().for_each(|file| game.write(file, ""));
    for seed in 0..24 {
        let (mut rng, debug) = (fastrand::Rng::with_seed(seed), seed % 2 == 0);
        let mut link = || {
            let sorts = [Link::Required, Link::Required, Link::Streaming, Link::Debug];
            Vec::from_iter((0..rng.usize(..4)).map(|_| (sorts[rng.usize(..4)], rng.usize(..COUNT))))
        };
        let links = Vec::from_iter((0..COUNT).map(|_| link()));
        let contents = Vec::from_iter((0..COUNT).map(|_| vec![rng.u8(..12); 5000]));
        let import = |objects: &mut Objects<'_>| {
            for (id, (links, content)) in links.iter().zip(&contents).enumerate() {
                let object = objects.add(id.to_string(), Content::bytes(&**content));
                links.iter().for_each(|&(sort, to)| _ = object.links(sort, [to.to_string()]));
                (id < 3).then(|| object.root());
            }
            Ok(())
        };
        let pack = game.cook_with(cooker(&game, import).debug(debug), "base");

        let loading = &[Link::Required, Link::Debug][..1 + usize::from(debug)];
        let kept = follow(&links, &[loading, &[Link::Streaming]].concat(), 0..3);
        let streamed = kept.iter().flat_map(|&it| &links[it]).filter(|(sort, _)| *sort == Link::Streaming);
        let roots = BTreeSet::from_iter(streamed.map(|&(_, to)| to).chain(0..3));
        let listed = pack.roots().map(|root| pack.root(root).name.parse::<usize>().unwrap());
        assert_eq!(BTreeSet::from_iter(listed), roots, "seed {seed}");
        let distinct =
            |objects: &BTreeSet<usize>| BTreeSet::from_iter(objects.iter().map(|&it| &*contents[it]));
        let saved = [COUNT - kept.len(), kept.len() - distinct(&kept).len()].map(|count| count as u64 * 5000);
        let savings = pack.totals().savings;
        assert_eq!([savings.stripped, savings.deduplicated], saved, "seed {seed}");

        let required = Vec::from_iter(roots.iter().map(|&root| follow(&links, loading, [root])));
        let label = |holds: &dyn Fn(&BTreeSet<usize>) -> bool| Vec::from_iter(required.iter().map(holds));
        let of_entries = kept.iter().map(|object| label(&|all| all.contains(object)));
        let of_files = distinct(&kept).into_iter().map(|bytes| label(&|all| distinct(all).contains(bytes)));
        assert_eq!(pack.groups().len(), BTreeSet::from_iter(of_entries.chain(of_files)).len(), "seed {seed}");

        let mut world = game.world(0.0);
        for (root, required) in roots.iter().map(|root| AssetId::named(&root.to_string())).zip(&required) {
            world.request(root).unwrap();
            settle(&mut world);
            let of_kind = |kind| world.assets().filter(move |asset| asset.kind() == kind);
            let entries = sorted(of_kind(Kind::Entry).map(|it| (it.name().parse().unwrap(), it.bytes())));
            assert!(entries.into_iter().eq(required.iter().map(|&it| (it, &*contents[it]))), "seed {seed}");
            assert!(
                sorted(of_kind(Kind::File).map(|it| it.bytes())).into_iter().eq(distinct(required)),
                "seed {seed}"
            );
            world.release(root);
        }
    }
}
