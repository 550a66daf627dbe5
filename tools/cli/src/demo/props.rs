//! The meshes that actors share, each turned about its upright axis as on a lathe.

use std::f64::consts::TAU;
use std::fmt;

use cellstream::glam::DVec2;

/// It displays as an OBJ file.
#[derive(Debug)]
pub(super) struct Prop {
    pub name: &'static str,
    /// The linear colour of the first two rings of its outline, and that of the rest.
    colours: [[f32; 3]; 2],
    sides: usize,
    /// Radius and height in metres, from the ground up.
    outline: &'static [(f64, f64)],
}

const BARK: [f32; 3] = [0.14, 0.08, 0.04];

pub(super) const PROPS: &[Prop] = &[
    Prop {
        name: "pine",
        colours: [BARK, [0.03, 0.13, 0.05]],
        sides: 12,
        outline: &[(0.3, 0.0), (0.25, 2.0), (2.4, 2.0), (1.0, 5.0), (1.7, 5.0), (0.05, 10.0)],
    },
    Prop {
        name: "oak",
        colours: [BARK, [0.16, 0.3, 0.04]],
        sides: 16,
        outline: &[(0.5, 0.0), (0.4, 2.5), (3.0, 3.5), (3.6, 5.5), (2.4, 7.5), (0.05, 8.2)],
    },
    Prop {
        name: "bush",
        colours: [[0.05, 0.14, 0.03], [0.12, 0.26, 0.05]],
        sides: 10,
        outline: &[(0.5, 0.0), (0.9, 0.5), (0.6, 1.1), (0.05, 1.3)],
    },
    Prop { name: "tuft", colours: [[0.3, 0.38, 0.08]; 2], sides: 3, outline: &[(0.15, 0.0), (0.01, 0.4)] },
    Prop {
        name: "rock",
        colours: [[0.22, 0.22, 0.2], [0.34, 0.33, 0.3]],
        sides: 7,
        outline: &[(1.1, 0.0), (1.0, 0.6), (0.5, 1.0), (0.05, 1.1)],
    },
    Prop {
        name: "hut",
        colours: [[0.8, 0.7, 0.52], [0.5, 0.12, 0.05]],
        sides: 8,
        outline: &[(4.0, 0.0), (4.0, 2.8), (4.8, 2.7), (0.05, 6.0)],
    },
    Prop {
        name: "villager",
        colours: [[0.08, 0.15, 0.5], [0.75, 0.45, 0.3]],
        sides: 8,
        outline: &[(0.2, 0.0), (0.28, 1.4), (0.1, 1.5), (0.13, 1.65), (0.01, 1.8)],
    },
    Prop {
        name: "barrel",
        colours: [[0.3, 0.15, 0.06]; 2],
        sides: 14,
        outline: &[(0.3, 0.0), (0.4, 0.5), (0.3, 1.0), (0.01, 1.0)],
    },
];

impl fmt::Display for Prop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { colours, sides, outline, .. } = *self;
        for (ring, &(radius, height)) in outline.iter().enumerate() {
            let [red, green, blue] = colours[usize::from(ring >= 2)];
            for side in 0..sides {
                let DVec2 { x, y: z } = DVec2::from_angle(TAU * side as f64 / sides as f64) * radius;
                writeln!(f, "v {x:.3} {height} {z:.3} {red} {green} {blue}")?;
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
