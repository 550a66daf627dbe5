//! The formats of texels, and the blocks that they are stored in.

use glam::UVec2;

/// DXGI's number for a format, then Vulkan's. Direct3D does not tell BC1 with alpha from BC1 without.
#[rustfmt::skip]
const DXGI: [(u32, u32); 42] = [
    (2, 109), (6, 106), (10, 97), (11, 91), (13, 92), (16, 103), (24, 64), (26, 122), (28, 37), (29, 43), (31, 38),
    (34, 83), (35, 77), (37, 78), (41, 100), (49, 16), (51, 17), (54, 76), (56, 70), (58, 71), (61, 9), (63, 10),
    (67, 123), (71, 133), (72, 134), (71, 131), (72, 132), (74, 135), (75, 136), (77, 137), (78, 138), (80, 139),
    (81, 140), (83, 141), (84, 142), (85, 4), (87, 44), (91, 50), (95, 143), (96, 144), (98, 145), (99, 146),
];

/// In the order of their formats.
#[rustfmt::skip]
const ASTC_BLOCKS: [[u8; 2]; 14] = [
    [4, 4], [5, 4], [5, 5], [6, 5], [6, 6], [8, 5], [8, 6], [8, 8], [10, 5], [10, 6], [10, 8], [10, 10], [12, 10],
    [12, 12],
];
const FIRST_ASTC: u32 = 157;
const FIRST_HDR_ASTC: u32 = 1_000_066_000;

/// How texels are stored: a colour format of Vulkan 1.0 with up to 32 bits a channel, or HDR ASTC.
///
/// ```
/// use cellstream::pack::model::TexelFormat;
///
/// let bc7_srgb = TexelFormat::from_vulkan(146).unwrap();
/// assert_eq!((bc7_srgb.dxgi(), bc7_srgb.block_size().x, bc7_srgb.block_bytes()), (Some(99), 4, 16));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TexelFormat {
    vulkan: u32,
    block_size: [u8; 2],
    block_bytes: u8,
}

impl TexelFormat {
    /// The format that has this `VkFormat`.
    pub fn from_vulkan(vulkan: u32) -> Option<Self> {
        let (block_size, block_bytes) = match vulkan {
            1 | 9..=15 => ([1, 1], 1),
            2..=8 | 16..=22 | 70..=76 => ([1, 1], 2),
            23..=36 => ([1, 1], 3),
            37..=69 | 77..=83 | 98..=100 | 122 | 123 => ([1, 1], 4),
            84..=90 => ([1, 1], 6),
            91..=97 | 101..=103 => ([1, 1], 8),
            104..=106 => ([1, 1], 12),
            107..=109 => ([1, 1], 16),
            // BC1, BC4, ETC2 with at most one bit of alpha, and EAC with one channel; then the rest of their families.
            131..=134 | 139 | 140 | 147..=150 | 153 | 154 => ([4, 4], 8),
            135..=138 | 141..=146 | 151 | 152 | 155 | 156 => ([4, 4], 16),
            FIRST_ASTC..=184 => (ASTC_BLOCKS[(vulkan - FIRST_ASTC) as usize / 2], 16),
            _ => (*ASTC_BLOCKS.get(vulkan.checked_sub(FIRST_HDR_ASTC)? as usize)?, 16),
        };
        Some(Self { vulkan, block_size, block_bytes })
    }

    /// The format that has this `DXGI_FORMAT`, if it is a normalised or floating-point one that Vulkan has too.
    pub fn from_dxgi(dxgi: u32) -> Option<Self> {
        Self::from_vulkan(DXGI.iter().find(|pair| pair.0 == dxgi)?.1)
    }

    /// Its `VkFormat`.
    pub fn vulkan(self) -> u32 {
        self.vulkan
    }

    /// Its `DXGI_FORMAT`, if it is one that [`Self::from_dxgi`] gives, or opaque BC1.
    pub fn dxgi(self) -> Option<u32> {
        DXGI.iter().find(|pair| pair.1 == self.vulkan).map(|pair| pair.0)
    }

    /// The texels across and down a block: one of each, unless it is compressed.
    pub fn block_size(self) -> UVec2 {
        self.block_size.map(u32::from).into()
    }

    /// The size of a block.
    pub fn block_bytes(self) -> usize {
        self.block_bytes.into()
    }
}
