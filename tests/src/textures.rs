//! Textures, and models that sample them.

use crate::{Site, noise};

/// A square BC1 DDS file of noise, with every mip.
pub fn dds(side: u32, seed: u64) -> Vec<u8> {
    let mips = side.ilog2() + 1;
    let len = |mip: u32| 8 * (side >> mip).div_ceil(4).pow(2);
    let mut header = [0; 32];
    header[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0xA_1007, side, side, len(0), 0, mips]);
    header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DXT1")]);
    header[27] = 0x40_1008;
    [header.map(u32::to_le_bytes).concat(), noise(seed, (0..mips).map(len).sum::<u32>() as usize)].concat()
}

impl Site {
    /// Adds the model `NAME.obj`: an upright square with sides of `metres`, covered once by the image `texture`.
    pub fn poster(&self, name: &str, metres: f64, texture: &str) {
        let corners = format!("v 0 0 0\nv {metres} 0 0\nv {metres} {metres} 0\nv 0 {metres} 0\n");
        let face = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paper\nf 1/1 2/2 3/3 4/4\n";
        self.write(&format!("{name}.obj"), format!("mtllib {name}.mtl\n{corners}{face}"));
        self.write(&format!("{name}.mtl"), format!("newmtl paper\nmap_Kd {texture}\n"));
    }
}
