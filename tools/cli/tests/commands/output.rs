//! What holds for every command: the status, and what reaches the terminal.

use crate::sandbox::Sandbox;

#[test]
fn a_fault_in_the_command_line_is_status_2() {
    let sandbox = Sandbox::cooked();
    for line in [
        "",
        "bake world",
        "cook world",
        "cook world -o pack --jobs 0",
        "cook world -o pack --jobs 100000",
        "run pack",
        "run pack --script s --io floppy",
        "run pack --script s --memory lots",
        "run pack --script s --memory 512",
        "demo --actors 0",
    ] {
        let ran = sandbox.run(line).exits(2);
        assert!(ran.out.is_empty() && !ran.err.is_empty(), "{line}");
    }
}

#[test]
fn a_fault_in_the_input_is_status_1_and_names_it() {
    let sandbox = Sandbox::cooked();
    for line in [
        "cook absent -o pack",
        "cook world -o pack --root absent",
        "check absent",
        "inspect absent",
        "verify absent",
        "run absent --script s",
        "run pack --script absent",
    ] {
        assert_eq!(sandbox.run(line).exits(1).says("absent").out, "", "{line}");
    }
}

#[test]
fn closed_pipes_leave_the_status_as_it_is() {
    let sandbox = Sandbox::cooked();
    for (line, status) in
        [("--help", 0), ("inspect pack", 0), ("verify pack --json", 0), ("check absent --json", 1)]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let ended = sandbox.command(line).stdout(closed.try_clone().unwrap()).stderr(closed).status();
        assert_eq!(ended.unwrap().code(), Some(status), "{line}");
    }
}

#[test]
fn control_characters_are_escaped_and_json_keeps_them() {
    let (sandbox, name, written) =
        (Sandbox::new(), "a\u{1b}[2J\u{9b}\r\u{202e}z", r#""a\u001b[2J\u009b\r\u202ez""#);
    sandbox.write("odd/world.toml", format!("name = {written}"));
    sandbox.write("odd/actors/a.toml", format!("id = {written}\nspatial = false"));
    sandbox
        .write("odd/assets/a.toml", format!("[[asset]]\nid = {written}\nfile = 'world.toml'\nroot = true"));
    let steps = ["do = 'settle'", "do = 'report'"];
    let runs = [
        sandbox.run("cook odd -o pack"),
        sandbox.run("inspect pack --groups"),
        sandbox.play(&steps, ""),
        sandbox.play(&["do = 'request', asset = 'other'"], ""),
        sandbox.play(&steps, "--json"),
    ];
    for ran in &runs {
        let shown = format!("{}{}", ran.out, ran.err);
        assert!(
            shown.contains("[2J") && !shown.contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}']),
            "{shown:?}"
        );
    }
    let [report] = runs[4].json();
    assert_eq!(report["activated"][0], name);
}
