//! The meshes that actors share, each turned about its upright axis as on a lathe.

use std::f64::consts::TAU;
use std::fmt;

use cellstream::glam::DVec2;

/// It displays as an OBJ file.
#[derive(Debug)]
pub(super) struct Prop {
    pub name: &'static str,
    sides: usize,
    /// Radius and height in metres, from the ground up.
    outline: &'static [(f64, f64)],
}

pub(super) const PROPS: &[Prop] = &[
    Prop {
        name: "pine",
        sides: 12,
        outline: &[(0.3, 0.0), (0.25, 2.0), (2.4, 2.0), (1.0, 5.0), (1.7, 5.0), (0.05, 10.0)],
    },
    Prop {
        name: "oak",
        sides: 16,
        outline: &[(0.5, 0.0), (0.4, 2.5), (3.0, 3.5), (3.6, 5.5), (2.4, 7.5), (0.05, 8.2)],
    },
    Prop { name: "bush", sides: 10, outline: &[(0.5, 0.0), (0.9, 0.5), (0.6, 1.1), (0.05, 1.3)] },
    Prop { name: "tuft", sides: 3, outline: &[(0.15, 0.0), (0.01, 0.4)] },
    Prop { name: "rock", sides: 7, outline: &[(1.1, 0.0), (1.0, 0.6), (0.5, 1.0), (0.05, 1.1)] },
    Prop { name: "hut", sides: 8, outline: &[(4.0, 0.0), (4.0, 2.8), (4.8, 2.7), (0.05, 6.0)] },
    Prop {
        name: "villager",
        sides: 8,
        outline: &[(0.2, 0.0), (0.28, 1.4), (0.1, 1.5), (0.13, 1.65), (0.01, 1.8)],
    },
    Prop { name: "barrel", sides: 14, outline: &[(0.3, 0.0), (0.4, 0.5), (0.3, 1.0), (0.01, 1.0)] },
];

impl fmt::Display for Prop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sides, outline, .. } = *self;
        for &(radius, height) in outline {
            for side in 0..sides {
                let DVec2 { x, y: z } = DVec2::from_angle(TAU * side as f64 / sides as f64) * radius;
                writeln!(f, "v {x:.3} {height} {z:.3}")?;
            }
        }
        for ring in 0..outline.len() - 1 {
            for side in 0..sides {
                let [this, next] = [side, (side + 1) % sides].map(|side| 1 + ring * sides + side);
                writeln!(f, "f {this} {} {} {next}", this + sides, next + sides)?;
            }
        }
        Ok(())
    }
}
