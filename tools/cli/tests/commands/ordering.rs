//! `run --record` and `cook --order`.

use crate::sandbox::{PLAYER, REPORT, SETTLE, Sandbox};

#[test]
fn a_recorded_order_merges_the_reads_of_that_run_even_after_an_edit() {
    let sandbox = Sandbox::new();
    let write_props = |count: u64| {
        let props = (0..count).map(|nth| {
            let mut noise = vec![0; 30_000];
            fastrand::Rng::with_seed(nth + count * 100).fill(&mut noise);
            sandbox.write(&format!("world/prop{nth:02}"), noise);
            format!("[[asset]]\nid = 'prop{nth:02}'\nfile = 'prop{nth:02}'\nroot = true\n")
        });
        sandbox.write("world/assets/props.toml", String::from_iter(props));
    };
    write_props(40);
    let used = Vec::from_iter((0..10).map(|nth| format!("prop{:02}", nth * 4)));
    sandbox.write("world/actors/all.toml", format!("id = 'shop'\nassets = {used:?}"));
    let reads = |flags: &str| {
        sandbox.run(&format!("cook world -o pack {flags}")).exits(0);
        let [report] = sandbox.play(&[PLAYER, SETTLE, REPORT], "--json --record run.json").exits(0).json();
        assert!(report["assets"].as_object().unwrap().keys().eq(&used));
        report["reads"].as_u64().unwrap()
    };
    assert_eq!(reads(""), 10 + 1);
    write_props(45);
    assert_eq!(reads("--order run.json"), 1 + 1);

    sandbox.write("run.json", "[\"elsewhere\"]");
    sandbox.run("cook world -o pack --order run.json").exits(0).says("names no asset of this world");
    sandbox.write("run.json", "prop00");
    sandbox.run("cook world -o pack --order run.json").exits(1).says("run.json").says("list of names");
}
