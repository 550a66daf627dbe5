//! A random world of schedules and spawners: as plain data, and as a folder.

use std::fmt::Write;

use cellstream_tests::Site;
use fastrand::Rng;

pub(super) const LAYERS: usize = 5;
pub(super) const SCHEDULES: usize = 7;
pub(super) const CHARACTERS: usize = 5;
pub(super) const PLACES: usize = 3;
/// In hours.
pub(super) const WEEK: u64 = 7 * 24;

#[derive(Debug)]
pub(super) struct Schedule {
    pub layers: Vec<usize>,
    pub preload: Vec<usize>,
    pub inherits: Vec<usize>,
    pub is_persistent: bool,
    pub sets_weather: bool,
    /// With whether it is an additive.
    pub hours: Option<(Hours, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Hours {
    day: Option<u64>,
    from: u64,
    length: u64,
}

#[derive(Debug)]
pub(super) enum When {
    Schedule(usize),
    Fact { at_least: u32 },
    Hours(Hours),
    Game,
    Not(Box<When>),
    All(Vec<When>),
    Any(Vec<When>),
}

#[derive(Debug)]
pub(super) struct Spawner {
    pub character: usize,
    pub place: usize,
    pub layer: Option<usize>,
    pub when: Option<When>,
    pub priority: i32,
}

#[derive(Debug)]
pub(super) struct Plot {
    pub schedules: Vec<Schedule>,
    pub spawners: Vec<Spawner>,
    /// By character: the hours for which a kill is remembered.
    pub respawns: Vec<Option<u64>>,
}

impl Hours {
    fn new(rng: &mut Rng) -> Self {
        Self { day: rng.bool().then(|| rng.u64(..7)), from: rng.u64(..24), length: rng.u64(1..24) }
    }

    pub(super) fn has(self, hour: u64) -> bool {
        let period = if self.day.is_some() { WEEK } else { 24 };
        (hour + WEEK - self.day.unwrap_or(0) * 24 - self.from) % period < self.length
    }

    fn toml(self) -> String {
        let day = self.day.map(|day| {
            format!("days = ['{}'], ", ["mon", "tue", "wed", "thu", "fri", "sat", "sun"][day as usize])
        });
        format!(
            "{{ {}from = '{}:00', to = {} }}",
            day.unwrap_or_default(),
            self.from,
            (self.from + self.length) % 24
        )
    }
}

impl When {
    /// No two of its tests are of one kind, and none is at odds with another, so it can hold.
    fn new(rng: &mut Rng) -> Self {
        let mut tests = vec![
            Self::Schedule(rng.usize(..SCHEDULES)),
            Self::Fact { at_least: rng.u32(1..3) },
            Self::Hours(Hours::new(rng)),
            Self::Game,
        ];
        rng.shuffle(&mut tests);
        tests.truncate(rng.usize(1..4));
        let join = |one, other| {
            let parts = vec![one, if rng.u8(..3) == 0 { Self::Not(Box::new(other)) } else { other }];
            if rng.bool() { Self::All(parts) } else { Self::Any(parts) }
        };
        tests.into_iter().reduce(join).unwrap()
    }

    fn toml(&self) -> String {
        let list = |parts: &[Self]| Vec::from_iter(parts.iter().map(Self::toml)).join(", ");
        match self {
            Self::Schedule(nth) => format!("{{ schedule = 's{nth}' }}"),
            Self::Fact { at_least } => format!("{{ fact = 'stage', at_least = {at_least} }}"),
            Self::Hours(hours) => hours.toml(),
            Self::Game => "{ game = 'wanted' }".into(),
            Self::Not(inner) => format!("{{ not = {} }}", inner.toml()),
            Self::All(parts) => format!("{{ all = [{}] }}", list(parts)),
            Self::Any(parts) => format!("{{ any = [{}] }}", list(parts)),
        }
    }
}

/// Each place is out of range of every other.
pub(super) fn x_of(place: usize, spawner: usize) -> f64 {
    place as f64 * 2000.0 + spawner as f64 * 9.0
}

impl Plot {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let some =
            |rng: &mut Rng, count: usize, odds| Vec::from_iter((0..count).filter(|_| rng.u8(..odds) == 0));
        let schedules = Vec::from_iter((0..SCHEDULES).map(|nth| Schedule {
            layers: some(rng, LAYERS, 4),
            preload: some(rng, LAYERS, 6),
            inherits: some(rng, nth, 6),
            is_persistent: rng.u8(..3) == 0,
            sets_weather: rng.bool(),
            hours: (rng.u8(..3) == 0).then(|| (Hours::new(rng), rng.bool())),
        }));
        let spawners = Vec::from_iter((0..10).map(|nth| Spawner {
            character: nth % CHARACTERS,
            place: rng.usize(..PLACES),
            layer: (rng.u8(..3) == 0).then(|| rng.usize(..LAYERS)),
            when: (rng.u8(..4) > 0).then(|| When::new(rng)),
            priority: rng.i32(0..2),
        }));
        Self {
            schedules,
            spawners,
            respawns: (0..CHARACTERS).map(|_| rng.bool().then(|| rng.u64(1..40))).collect(),
        }
    }

    /// Frames take no game time in it.
    pub(super) fn write(&self, site: &Site) -> std::fmt::Result {
        let mut text = "conditions = ['wanted']\ncalendar.speed = 0\ncomponent.person = { persist = true, fields.hp = 'u32' }\n".to_owned();
        let names = |letter, list: &[usize]| {
            format!("{:?}", Vec::from_iter(list.iter().map(|nth| format!("{letter}{nth}"))))
        };
        for layer in 0..LAYERS {
            writeln!(text, "[[layer]]\nname = 'l{layer}'")?;
            (0..PLACES).for_each(|place| {
                site.actor(&format!("l{layer}_{place}"), x_of(place, 0), &format!("layers = ['l{layer}']"));
            });
        }
        for (nth, it) in self.schedules.iter().enumerate() {
            let [layers, preload, inherits] =
                [names('l', &it.layers), names('l', &it.preload), names('s', &it.inherits)];
            writeln!(
                text,
                "[[schedule]]\nname = 's{nth}'\nlayers = {layers}\npreload = {preload}\ninherits = {inherits}"
            )?;
            writeln!(
                text,
                "persistent = {}\nenvironment.{} = {nth}",
                it.is_persistent,
                if it.sets_weather { "weather" } else { "other" }
            )?;
            if let Some((hours, is_additive)) = it.hours {
                writeln!(
                    text,
                    "times = {}\npolicy = '{}'",
                    hours.toml(),
                    if is_additive { "additive" } else { "standard" }
                )?;
            }
        }
        site.write("world.toml", text);
        site.write("prefabs/guard.toml", "spawnable = true\nactor = [{ id = 'body' }, { id = 'hat' }]");
        for (nth, Spawner { character, place, layer, when, priority }) in self.spawners.iter().enumerate() {
            let mut keys = format!(
                "layers = {}\n[spawner]\nprefab = 'guard'\nactor = 'c{character}'\n",
                names('l', layer.as_slice())
            );
            writeln!(keys, "priority = {priority}\ncomponents.person.hp = {nth}\nmarker = true")?;
            when.iter().try_for_each(|when| writeln!(keys, "when = {}", when.toml()))?;
            self.respawns[*character]
                .iter()
                .try_for_each(|hours| writeln!(keys, "respawn = {}", hours * 3600))?;
            site.actor(&format!("p{nth}"), x_of(*place, nth), &keys);
        }
        Ok(())
    }
}
