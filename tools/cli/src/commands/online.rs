//! `cellstream serve` and `cellstream join`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cellstream::Pace;
use cellstream::framework::Session;
use cellstream::jobs::Scheduler;
use cellstream::net::{Dial, Limits, Listener};
use cellstream::pack::Pack;
use serde::Serialize;

use crate::console::{Format, Outcome, row};
use crate::error::{Error, Result};
use crate::host::{FRAME, Host};
use crate::options::{Streaming, Threads};
use crate::script::{self, Player, Stage, Step};
use crate::venue::{Gallery, Guest, Venue};

/// Play a script on a pack, and then serve that world until stopped
///
/// Clients may look anywhere, and change nothing. Anybody who can reach the address can join.
#[derive(Debug, clap::Args)]
pub(crate) struct Serve {
    /// A folder that `cook` has written
    pack: PathBuf,
    /// Where to take clients, over UDP; with port 0, the system chooses
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777", value_parser = address)]
    listen: SocketAddr,
    /// A TOML file of [[step]] tables, as for `run`
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// The most clients at once
    #[arg(long, value_name = "N", default_value_t = 64)]
    capacity: usize,
    /// Keep all of the world loaded, and not only what is around clients
    #[arg(long)]
    everything: bool,
    #[command(flatten)]
    setting: Setting,
}

/// Join a server, and play a script as its client
///
/// The script's sources are its viewpoints, and `settle` also waits for the server's state. A step that
/// changes what is the server's is refused, with status 1.
#[derive(Debug, clap::Args)]
pub(crate) struct Join {
    /// The same pack as the server's
    pack: PathBuf,
    /// The server's host and port
    #[arg(value_name = "ADDR", value_parser = address)]
    server: SocketAddr,
    /// A TOML file of [[step]] tables, as for `run`
    #[arg(long, value_name = "FILE")]
    script: PathBuf,
    /// The player's name
    #[arg(long, default_value = "guest")]
    name: String,
    /// How long the server may be silent
    #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    #[command(flatten)]
    setting: Setting,
}

#[derive(Debug, clap::Args)]
struct Setting {
    /// What generated land follows from; a client needs its server's
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    streaming: Streaming,
    #[command(flatten)]
    threads: Threads,
}

impl Setting {
    fn start(
        &self,
        (pack, script): (&Path, Option<&Path>),
        is_server: bool,
        format: Format,
    ) -> Result<(Player, Vec<Step>, Scheduler)> {
        let (jobs, stage) = (self.threads.for_streaming()?, Stage::Packed(Pack::open(pack)?.into()));
        let steps = script::read(script, &stage)?;
        let world =
            self.streaming.world(&jobs).server(is_server).seed(self.seed).pace(Pace::Events(usize::MAX));
        Ok((Player::new(Host::new(world.build(stage.provider())?, jobs.clone()), format), steps, jobs))
    }
}

impl Serve {
    pub(super) fn run(self, format: Format) -> Result {
        let (mut player, steps, jobs) =
            self.setting.start((&self.pack, self.script.as_deref()), true, format)?;
        let listener =
            Listener::bind(self.listen).map_err(|cause| Error::Socket { address: self.listen, cause })?;
        player.play(steps)?;
        let Host { world, mut seen, .. } = player.host;
        let name = world.settings().name.clone();
        let mut server =
            Gallery::instance(world, &jobs).with_session(Session::default().capacity(self.capacity));
        server.listen(&listener, Limits::default().loads_everything(self.everything))?;
        server.open(&name)?;
        format.print(&Listening { listening: listener.address() })?;
        let mut ticked = Instant::now();
        loop {
            std::thread::sleep(FRAME.saturating_sub(ticked.elapsed()));
            server.tick(std::mem::replace(&mut ticked, Instant::now()).elapsed())?;
            let events = std::mem::take(&mut server.game_mut().events);
            server
                .play()
                .into_iter()
                .for_each(|play| events.iter().for_each(|event| seen.note(play.world(), event.clone())));
        }
    }
}

impl Join {
    pub(super) fn run(self, format: Format) -> Result {
        let (mut player, mut steps, jobs) =
            self.setting.start((&self.pack, Some(&self.script)), false, format)?;
        // The server compares packs as the client joins.
        let later = steps.split_off(
            steps.iter().take_while(|it| matches!(it, Step::Mount { .. } | Step::Generate(_))).count(),
        );
        later.iter().find_map(Step::needs_authority).map_or(Ok(()), |step| Err(Error::ServersStep(step)))?;
        player.play(steps)?;
        let dial = Dial::udp(self.server).map_err(|cause| Error::Socket { address: self.server, cause })?;
        let guest = Guest::join(
            Gallery::instance(player.host.world, &jobs),
            &self.name,
            dial.timeout(Duration::from_secs(self.timeout)),
        )?;
        player.host.world = Venue::Joined(guest.into());
        player.play(later)?;
        player.host.finish()
    }
}

fn address(text: &str) -> std::result::Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .map_err(|cause| format!("{cause}; write a host and a port, such as `127.0.0.1:7777`"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that host has no address".into())
}

#[derive(Debug, Serialize)]
struct Listening {
    listening: SocketAddr,
}

impl Outcome for Listening {
    fn lines(&self) -> Vec<String> {
        vec![row("listening", format_args!("on {}; stop with Ctrl-C", self.listening))]
    }
}
