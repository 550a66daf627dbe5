//! `serve` and `join`.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

const NEAR: &str = "do = 'source', name = 'eye', at = [0, 0, 0]";
const SETTLE: &str = "do = 'settle'";

/// It is stopped as it is dropped.
struct Server(Child, String);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("town/world.toml", "layer = [{ name = 'fair' }]\ncomponent.door = { persist = true, replicate = true, fields.hp = 'u32' }");
    let doors = [("gate", 0), ("vase", 1), ("vault", 9000)]
        .map(|(id, x)| format!("[[actor]]\nid = '{id}'\nposition = [{x}, 0, 0]\ncomponents.door.hp = 100\n"));
    sandbox.write("town/actors/doors.toml", doors.concat());
    sandbox.run("cook town -o town.pack").exits(0);
    sandbox
}

fn script(sandbox: &Sandbox, steps: &[&str]) {
    sandbox.write(
        "steps.toml",
        format!("step = [{}]", Vec::from_iter(steps.iter().map(|step| format!("{{ {step} }}"))).join(", ")),
    );
}

fn serve(sandbox: &Sandbox, steps: &[&str]) -> Server {
    script(sandbox, steps);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cellstream"));
    command
        .args("serve town.pack --listen 127.0.0.1:0 --script steps.toml --json".split(' '))
        .current_dir(sandbox.path(""));
    let mut server =
        Server(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), String::new());
    let line = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    server.1 = serde_json::from_str::<Value>(&line).unwrap()["listening"].as_str().unwrap().into();
    server
}

fn join(sandbox: &Sandbox, address: &str, steps: &[&str], flags: &str) -> Ran {
    script(sandbox, steps);
    sandbox.run(&format!("join town.pack {address} --script steps.toml --json {flags}"))
}

#[test]
fn a_client_sees_the_servers_changes_wherever_it_goes_and_changes_only_its_own() {
    let sandbox = sandbox();
    let server = serve(
        &sandbox,
        &["do = 'set', actor = 'vault', field = 'door.hp', value = 3", "do = 'destroy', actor = 'vase'"],
    );
    let join = |steps: &[&str], flags| join(&sandbox, &server.1, steps, flags);
    join(&[NEAR, SETTLE, "do = 'set', actor = 'gate', field = 'door.hp', value = 0"], "")
        .exits(1)
        .says("`gate` is the server's");
    join(&["do = 'layer', name = 'fair', state = 'activated'"], "").exits(1).says("it cannot set a layer");
    join(&[SETTLE], "--seed 1").exits(1).says("packs or seed are not the server's");

    let (far, get) =
        ("do = 'source', name = 'eye', at = [9000, 0, 0]", "do = 'get', actor = 'vault', field = 'door.hp'");
    let own = [
        "do = 'spawn', actor = 'spark', at = [2, 0, 0]",
        "do = 'set', actor = 'spark', field = 'position', value = [3, 0, 0]",
    ];
    let steps =
        [NEAR, own[0], own[1], "do = 'frames', count = 3", SETTLE, "do = 'report'", get, far, SETTLE, get];
    let [report, unseen, seen] = join(&steps, "").exits(0).says("`vault` is not loaded").json();
    assert_eq!(
        [&report["activated"], &unseen["value"], &seen["value"]],
        [&json!(["gate", "spark"]), &json!(100), &json!(3)]
    );
}

#[test]
fn an_address_that_is_taken_silent_or_mistyped_is_a_clear_error() {
    let (sandbox, socket) = (sandbox(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let address = socket.local_addr().unwrap().to_string();
    sandbox.run(&format!("serve town.pack --listen {address}")).exits(1).says("cannot use the address");
    join(&sandbox, &address, &[SETTLE], "--timeout 1").exits(1).says("nothing answers");
    join(&sandbox, "7777", &[SETTLE], "").exits(2).says("write a host and a port");
}
