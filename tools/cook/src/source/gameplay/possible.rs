//! Whether any state of a world makes a condition hold.
//!
//! A condition tells only a few values of each fact apart, and a few minutes of the week. So this tries those, one unknown at a
//! time, and turns back as soon as the answer is no. The game can play any schedules together, so they are free, but for
//! inheritance.

use std::collections::BTreeMap;

use cellstream::pack::Value;
use cellstream::pack::gameplay::{Comparison, Condition, Test, WeekTime};

/// The most tests that one search answers, and the most unknowns. Past either, the condition is taken to be possible.
const EFFORT: usize = 20_000;
const MAX_UNKNOWNS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unknown<'a> {
    Schedule(&'a str),
    Game(&'a str),
    Fact(&'a str),
    Time,
}

#[derive(Clone)]
enum Guess {
    Flag(bool),
    Fact(Option<Value>),
    Time(WeekTime),
}

struct Search<'a, P> {
    condition: &'a Condition,
    guesses: &'a BTreeMap<Unknown<'a>, Vec<Guess>>,
    place_of: P,
    inherits: &'a [Vec<usize>],
    chosen: BTreeMap<Unknown<'a>, &'a Guess>,
    effort: usize,
}

/// `place_of` gives a schedule's place in `inherits`.
pub(super) fn may_hold(
    condition: &Condition,
    place_of: impl Fn(&str) -> Option<usize>,
    inherits: &[Vec<usize>],
) -> bool {
    let mut guesses = BTreeMap::new();
    list_guesses(condition, &mut guesses);
    let mut search =
        Search { condition, guesses: &guesses, place_of, inherits, chosen: BTreeMap::new(), effort: 0 };
    guesses.len() > MAX_UNKNOWNS || search.succeeds()
}

fn unknown_in(test: &Test) -> Unknown<'_> {
    match test {
        Test::Schedule(name) => Unknown::Schedule(name),
        Test::Game(name) => Unknown::Game(name),
        Test::Fact(name, _) => Unknown::Fact(name),
        _ => Unknown::Time,
    }
}

fn list_guesses<'a>(condition: &'a Condition, guesses: &mut BTreeMap<Unknown<'a>, Vec<Guess>>) {
    let around = |number: f64| {
        [number.next_down(), number, number.next_up()].map(|it| Guess::Fact(Some(Value::F64(it))))
    };
    // With no answers, it is shown every test that can matter.
    condition.decide(&mut |test| {
        let known = guesses.entry(unknown_in(test)).or_insert_with(|| match test {
            // Not set, a text that none of its tests names, and numbers.
            Test::Fact(..) => [Guess::Fact(None), Guess::Fact(Some(Value::String("\0".into())))]
                .into_iter()
                .chain(around(0.0))
                .collect(),
            Test::Time(_) => vec![Guess::Time(WeekTime::default())],
            _ => vec![Guess::Flag(false), Guess::Flag(true)],
        });
        match test {
            Test::Fact(_, Comparison::AtLeast(bound) | Comparison::AtMost(bound)) => {
                known.extend(around(*bound));
            }
            Test::Fact(_, Comparison::Is(value)) => known.push(Guess::Fact(Some(value.clone()))),
            Test::Time(times) => known.extend(times.edges().map(Guess::Time)),
            _ => {}
        }
        None
    });
}

impl<P: Fn(&str) -> Option<usize>> Search<'_, P> {
    fn succeeds(&mut self) -> bool {
        let mut open = None;
        let verdict = self.condition.decide(&mut |test| {
            self.effort += 1;
            match (test, self.chosen.get(&unknown_in(test))) {
                (_, Some(Guess::Flag(flag))) => Some(*flag),
                (Test::Fact(_, comparison), Some(Guess::Fact(fact))) => Some(comparison.holds(fact.as_ref())),
                (Test::Time(times), Some(Guess::Time(time))) => Some(times.contains(*time)),
                _ => {
                    open.get_or_insert(unknown_in(test));
                    None
                }
            }
        });
        match (verdict, open) {
            _ if self.effort > EFFORT => true,
            (None, Some(unknown)) => {
                let succeeds = self.guesses[&unknown].iter().any(|guess| {
                    self.chosen.insert(unknown, guess);
                    self.succeeds()
                });
                self.chosen.remove(&unknown);
                succeeds
            }
            _ => verdict == Some(true) && self.respects_inheritance(),
        }
    }

    /// Whether no schedule that is in force inherits one that is not.
    fn respects_inheritance(&mut self) -> bool {
        let chosen = |wanted: bool| {
            let places = self.chosen.iter().filter_map(|choice| match choice {
                (Unknown::Schedule(name), Guess::Flag(flag)) if *flag == wanted => (self.place_of)(name),
                _ => None,
            });
            Vec::from_iter(places)
        };
        let (off, mut stack, mut seen) = (chosen(false), chosen(true), foldhash::HashSet::default());
        while let Some(schedule) = stack.pop().filter(|_| !off.is_empty()) {
            self.effort += 1;
            stack.extend(self.inherits[schedule].iter().filter(|&&parent| seen.insert(parent)));
        }
        !off.iter().any(|schedule| seen.contains(schedule))
    }
}
